package register

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"
)

// maxTopic is the most characters of the topic in a file's name.
const maxTopic = 60

// AddRequest describes a new item. Only Type and Title are needed.
type AddRequest struct {
	Type        string
	Title       string
	Description string
	Priority    string
	Owner       string
	Due         string
	// ID defaults to a random one.
	ID string
	// Topic ends the file's name. It defaults to the title's ASCII words, or else the type.
	Topic string
}

// Add returns a new open item. The caller writes its Raw to its Path, whose
// folder may not exist yet, holding the project's lock across both.
func Add(root string, loc Location, req AddRequest, now time.Time) (Item, error) {
	item, err := add(root, loc, req, now)
	if err != nil {
		return Item{}, fmt.Errorf("cannot add the item: %w", err)
	}
	return item, nil
}

func add(root string, loc Location, req AddRequest, now time.Time) (Item, error) {
	id, err := freeID(root, loc, req.ID)
	if err != nil {
		return Item{}, err
	}
	if req.Topic != "" && (slug(req.Topic) == "" || strings.ContainsFunc(req.Topic, func(r rune) bool { return r > unicode.MaxASCII })) {
		return Item{}, fmt.Errorf("the topic %q is part of a file's name: write it in a-z, 0-9 and -", req.Topic)
	}
	stem := strings.ToLower(id) + "-" + cmp.Or(slug(req.Topic), slug(req.Title), slug(req.Type))
	project := cmp.Or(loc.Project, defaultProject)

	// Update fills in the keys that are null here, in their usual order.
	lines := []string{"---", namespace + ":", "  id: " + yamlText(project+":"+stem)}
	if loc.SpecDojo {
		// SpecDojo's own items have these, which tie each into its tree of documents.
		lines = append(lines, "  type: project", "  status: draft", "  rulebook: specdojo:pjr-rulebook",
			"  part_of:", "    - "+yamlText(project+":pjr-index"))
	}
	for _, f := range []Field{
		{Key: keyType}, {Key: keyStatus, Value: string(Open)}, {Key: keyPriority}, {Key: keyOwner},
		{Key: keyRegistered, Value: timestamp(now)}, {Key: keyDue},
	} {
		lines = append(lines, "  "+f.Key+": "+yamlText(f.Value))
	}
	blank := Item{ID: id, Path: path.Join(loc.Dir, stem+".md"), Raw: []byte(strings.Join(lines, "\n") + "\n---\n")}
	raw, err := Update(blank, UpdateRequest{
		Title: &req.Title, Description: &req.Description, Type: &req.Type,
		Priority: new(cmp.Or(req.Priority, defaultPriority)), Owner: &req.Owner, Due: &req.Due,
	})
	if err != nil {
		return Item{}, err
	}
	return Parse(blank.Path, raw)
}

// freeID returns wanted, or a random id if that is empty, if no file has it.
func freeID(root string, loc Location, wanted string) (string, error) {
	files, err := itemFiles(root, loc)
	if err != nil {
		return "", err
	}
	taken := make(map[string]string, len(files))
	for _, f := range files {
		taken[f.id] = f.path
	}
	if wanted == "" {
		return NewID(func(id string) bool { return taken[id] != "" })
	}
	id, err := ParseID(wanted)
	if err == nil && taken[id] != "" {
		return "", fmt.Errorf("%s is taken by %s; leave the id out to get a free one", id, taken[id])
	}
	return id, err
}

// slug keeps the ASCII words of s: SpecDojo passes over a file with any other in its name.
func slug(s string) string {
	joined := strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	return strings.TrimRight(joined[:min(len(joined), maxTopic)], "-")
}
