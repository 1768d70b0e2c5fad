// Package record finds the records in JSON of any shape, and their members by paths.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/fault"
)

// Record is one document, or one item of a list in it. It is valid only during its visit.
type Record struct {
	Place
	value gjson.Result
	// document is what lies round the item. Each path is looked up in it once, as it may be large.
	document   gjson.Result
	inDocument map[string]Match
}

// Place is where a record stands in its body.
type Place struct{ offset, number int32 }

// Wrap puts the place before an error.
func (p Place) Wrap(text []byte, err error) error {
	return fmt.Errorf("line %d (record %d): %w", lineAt(text, int(p.offset)), p.number, err)
}

func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }

// Each visits the documents of text, which stand one after another or in lists.
// If each is a path, it visits the items of the lists that it leads to instead.
// Their values share the memory of text, which must not change afterwards.
func Each(text []byte, each string, visit func(*Record) error) (err error) {
	var r Record
	take := func(_, value gjson.Result) bool {
		r.value, r.Place = value, Place{int32(value.Index), r.number + 1}
		if err = visit(&r); err != nil {
			err = r.Wrap(text, err)
		}
		return err == nil
	}
	lists, found := ParsePath(each), false
	takeItems := func(_, document gjson.Result) bool {
		r.document, r.inDocument = document, map[string]Match{}
		return walk(Match{Value: document}, lists.steps, func(list Match) bool {
			if list.Value.IsArray() {
				found = true
				list.Value.ForEach(take)
			}
			return err == nil
		})
	}
	takeDocument := take
	if each != "" {
		takeDocument = takeItems
	}
	for document, syntax := range documents(text) {
		switch {
		case syntax != nil:
			return syntax
		case document.IsArray():
			document.ForEach(takeDocument)
		default:
			takeDocument(gjson.Result{}, document)
		}
		if err != nil {
			return err
		}
	}
	if each != "" && !found {
		return fault.Invalid.Errorf("each=%.80s matches no list", each)
	}
	return nil
}

// documents yields the JSON values in text. gjson finds where each ends, and
// encoding/json checks it, since gjson's check has no limit on nesting.
func documents(text []byte) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		// gjson reads strings, and a copy would be as large as the body.
		all, offset, more := unsafe.String(unsafe.SliceData(text), len(text)), 0, true
		skipSpace := func() { offset = len(all) - len(strings.TrimLeft(all[offset:], " \t\r\n")) }
		if skipSpace(); offset == len(all) {
			yield(gjson.Result{}, fault.Invalid.Errorf("the body is empty"))
			return
		}
		gjson.ForEachLine(all, func(document gjson.Result) bool {
			if !strings.HasPrefix(all[offset:], document.Raw) || !json.Valid(text[offset:offset+len(document.Raw)]) {
				return false
			}
			document.Index = offset
			offset += len(document.Raw)
			skipSpace()
			more = yield(document, nil)
			return more
		})
		if more && offset < len(all) {
			yield(gjson.Result{}, errSyntax(text, offset))
		}
	}
}

// errSyntax explains the fault in the document that starts at offset.
func errSyntax(text []byte, offset int) error {
	err := json.Unmarshal(text[offset:], new(struct{}))
	if spot, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += int(spot.Offset) - 1
	}
	column := offset - bytes.LastIndexByte(text[:offset], '\n')
	return fault.Invalid.Errorf("line %d, column %d: this is not JSON: %w", lineAt(text, offset), column, err)
}

// All yields what a path leads to in the record.
func (r *Record) All(p Path) iter.Seq[Match] {
	return func(yield func(Match) bool) { walk(Match{Value: r.value}, p.steps, yield) }
}

// First returns the first match of a path in the record, or else in the document round it.
func (r *Record) First(p Path) Match {
	m := firstIn(r.value, p)
	if m.Value.Exists() || r.inDocument == nil {
		return m
	}
	m, known := r.inDocument[p.text]
	if !known {
		m = firstIn(r.document, p)
		m.Path = "" // it leads to nothing in the record
		r.inDocument[p.text] = m
	}
	return m
}

func firstIn(value gjson.Result, p Path) (first Match) {
	walk(Match{Value: value}, p.steps, func(m Match) bool {
		first = m
		return false
	})
	return first
}

// Find returns the value of First, which does not exist if there is none.
func (r *Record) Find(p Path) gjson.Result { return r.First(p).Value }

// Text returns what Find does as text, without the space round it. Numbers are as they were spelled.
func (r *Record) Text(p Path) (string, error) {
	value := r.Find(p)
	text := value.Raw
	if value.Type == gjson.String {
		text = strings.TrimSpace(value.Str)
	}
	switch {
	case !value.Exists():
		return "", fault.Invalid.Errorf("%.80s matches nothing; %s", p, r.Describe())
	case value.Type == gjson.JSON:
		return "", fault.Invalid.Errorf("%.80s is an object or a list, and not text or a number", p)
	case value.Type == gjson.Null || text == "":
		return "", fault.Invalid.Errorf("%.80s is empty", p)
	}
	return text, nil
}

// Describe lists the record's first members, for an error about a path.
func (r *Record) Describe() string {
	var names []string
	for m := range r.All(ParsePath("*")) {
		if names = append(names, fmt.Sprintf("%.40s", m.Path)); len(names) == 20 {
			break
		}
	}
	if names == nil {
		return "the record has no members"
	}
	return "the record has " + strings.Join(names, ", ")
}
