package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// With Trusted Types and no policy, the browser refuses to turn any string into markup or script.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard lets in only the page itself, in a browser that has opened the link.
type guard struct {
	port string
	// A link holds token, or ticket, which works once. Either is traded for a cookie that holds session.
	token, ticket, session string
	ticketUsed             atomic.Bool
}

func newGuard(port int) *guard {
	return &guard{port: strconv.Itoa(port), token: rand.Text(), ticket: rand.Text(), session: rand.Text()}
}

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case r.Host != "127.0.0.1:"+g.port && r.Host != "localhost:"+g.port:
			http.Error(w, "cdg web answers only as 127.0.0.1:"+g.port+" or localhost:"+g.port+".", http.StatusForbidden)
		case !fromPage(r):
			http.Error(w, "cdg web answers only its own page.", http.StatusForbidden)
		case !g.trade(w, r) && !g.known(r):
			http.Error(w, "Open the link that cdg web printed, with its token.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// fromPage is needed besides the cookie's SameSite, for which another port of this machine is the same site.
func fromPage(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" || r.Method != http.MethodGet {
		return origin == "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return !strings.HasPrefix(r.URL.Path, "/api/") || site != "same-site" && site != "cross-site"
}

// cookieName has the port in it, since a browser shares cookies among the ports of a host.
func (g *guard) cookieName() string { return "cdg-" + g.port }

func (g *guard) trade(w http.ResponseWriter, r *http.Request) bool {
	given := r.URL.Query().Get("token")
	valid := r.URL.Path == "/" && (same(given, g.token) || same(given, g.ticket) && !g.ticketUsed.Swap(true))
	if valid {
		http.SetCookie(w, &http.Cookie{Name: g.cookieName(), Value: g.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	}
	return valid
}

func (g *guard) known(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookieName())
	return err == nil && same(cookie.Value, g.session)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
