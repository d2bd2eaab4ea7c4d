package register

import (
	"errors"
	"strings"
)

// UpdateRequest names what to change. A nil field stays as it is; an empty
// Description, Owner, Due or Conclusion is cleared.
type UpdateRequest struct {
	Title *string
	// Description replaces the text between the title and the next heading or,
	// in one of SpecDojo's templates, the first paragraph of section 1.
	Description *string
	Type        *string
	Priority    *string
	Owner       *string
	Due         *string
	Conclusion  *string
}

// Update returns item's file with the request applied. The file's name stays.
func Update(item Item, req UpdateRequest) ([]byte, error) {
	if req == (UpdateRequest{}) {
		return nil, errors.New("nothing to change: give a title, description, type, priority, owner, due date or conclusion")
	}
	fields, err := req.fields()
	if err != nil {
		return nil, err
	}
	raw, err := Set(item.Raw, fields...)
	if err == nil && req.Title != nil {
		raw, err = setTitle(raw, item.ID, *req.Title)
	}
	if err == nil && req.Description != nil {
		raw, err = setDescription(raw, *req.Description)
	}
	if err != nil {
		return nil, err
	}
	if _, err := Parse(item.Path, raw); err != nil {
		return nil, err
	}
	return raw, nil
}

func (req UpdateRequest) fields() ([]Field, error) {
	var fields []Field
	for _, f := range []struct {
		key   string
		value *string
		clean func(string) (string, error)
	}{
		{keyType, req.Type, func(s string) (string, error) { return oneOf("type", s, Types) }},
		{keyPriority, req.Priority, func(s string) (string, error) { return oneOf("priority", s, Priorities) }},
		{keyOwner, req.Owner, func(s string) (string, error) { return oneLine(s), nil }},
		{keyDue, req.Due, ParseDue},
		{keyConclusion, req.Conclusion, func(s string) (string, error) { return strings.TrimSpace(s), nil }},
	} {
		if f.value == nil {
			continue
		}
		value, err := f.clean(*f.value)
		if err != nil {
			return nil, err
		}
		// To SpecDojo, a null due_on is "no deadline" and a missing one is "not decided yet".
		fields = append(fields, Field{Key: f.key, Value: value, Remove: value == "" && f.key != keyDue})
	}
	return fields, nil
}

func setTitle(raw []byte, id, title string) ([]byte, error) {
	if title = oneLine(title); title == "" {
		return nil, errors.New("the title is empty")
	}
	doc, err := readDocument(raw)
	if err != nil {
		return nil, err
	}
	start, heading := doc.close+1, "# "+id+" "+title
	if at := titleLine(doc.lines[start:]); at >= 0 {
		return splitSource(raw).replace(start+at, start+at+1, heading), nil
	}
	return splitSource(raw).replace(start, start, "", heading), nil
}

func setDescription(raw []byte, description string) ([]byte, error) {
	doc, err := readDocument(raw)
	if err != nil {
		return nil, err
	}
	start := doc.close + 1
	from, to := descriptionLines(doc.lines[start:])
	var text []string
	if !isBlank(description) {
		description = strings.ReplaceAll(strings.ToValidUTF8(description, "\uFFFD"), "\r\n", "\n")
		text = strings.Split(strings.Trim(description, "\n"), "\n")
		if from == to {
			text = append([]string{""}, text...)
		}
	} else if from < to && isBlank(doc.lines[start+from-1]) {
		from--
	}
	return splitSource(raw).replace(start+from, start+to, text...), nil
}
