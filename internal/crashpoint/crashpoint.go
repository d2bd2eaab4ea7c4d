//go:build !crashpoints

// Package crashpoint marks the boundaries between an effect and its record. In a build with the tag crashpoints a test can
// have the engine killed at each of them; in any other, the marks compile to nothing.
package crashpoint

// At marks a boundary.
func At(string) {}

// Within says that the boundaries of this goroutine, and of those that it starts, belong to the job with that token.
func Within(string) {}
