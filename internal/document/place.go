package document

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Place remembers where a struct that embeds it was decoded from. The zero Place has no fields and no position.
type Place struct {
	file string
	node *yaml.Node
}

// Pos is where the value starts.
func (p Place) Pos() Position {
	if p.node == nil {
		return Position{}
	}
	return Position{p.file, p.node.Line, p.node.Column}
}

// At is the place of a field's value, or p itself if the field is not written.
func (p Place) At(name string) Place {
	if n := p.lookUp(name); n != nil {
		return Place{p.file, n}
	}
	return p
}

// Has reports whether the field is written, even as null or with a faulty value.
func (p Place) Has(name string) bool { return p.lookUp(name) != nil }

// Blank reports whether the value is null, or text with nothing but white space.
func (p Place) Blank() bool {
	n := follow(p.node)
	return n != nil && n.Kind == yaml.ScalarNode && (isNull(n) || strings.TrimSpace(n.Value) == "")
}

// Item is the place of a list's item, or p itself if there is no such item.
func (p Place) Item(i int) Place {
	if n := follow(p.node); n != nil && n.Kind == yaml.SequenceNode && i < len(n.Content) {
		return Place{p.file, n.Content[i]}
	}
	return p
}

func (p Place) lookUp(name string) *yaml.Node {
	if n := follow(p.node); n != nil && n.Kind == yaml.MappingNode {
		for m := range mappings(n) {
			for i := 0; i < len(m.Content); i += 2 {
				if key := follow(m.Content[i]).Value; key == name || camelCase(key) == name {
					return m.Content[i+1]
				}
			}
		}
	}
	return nil
}

// mappings yields a mapping and then those that it merges with <<, so that the first to have a key is the one that counts.
func mappings(n *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) { yieldMappings(n, yield) }
}

func yieldMappings(n *yaml.Node, yield func(*yaml.Node) bool) bool {
	if n.Kind != yaml.MappingNode {
		return true
	}
	if !yield(n) {
		return false
	}
	for i := 0; i < len(n.Content); i += 2 {
		if isMerge(n.Content[i]) {
			for _, source := range mergeSources(n.Content[i+1]) {
				if !yieldMappings(follow(source), yield) {
					return false
				}
			}
		}
	}
	return true
}

func mergeSources(n *yaml.Node) []*yaml.Node {
	if list := follow(n); list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{n}
}

func follow(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func isNull(n *yaml.Node) bool { return follow(n).Tag == "!!null" }

// camelCase turns max_concurrency and max-concurrency into maxConcurrency.
func camelCase(key string) string {
	if !strings.ContainsAny(key, "_-") {
		return key
	}
	words := strings.Split(strings.ReplaceAll(key, "-", "_"), "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}
