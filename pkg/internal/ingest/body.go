// Package ingest turns request bodies into readings and features, and readings
// back into CSV. It does no I/O, and checks a body whole before it returns any of it.
package ingest

import (
	"bytes"
	"cmp"
	"mime"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"zerorow/pkg/internal/fault"
)

// Text turns a body into UTF-8: by its byte order mark, else by charset, else by
// the charset in its content type. It refuses bytes that do not fit.
func Text(body []byte, contentType, charset string) ([]byte, error) {
	text, err := decode(body, contentType, charset)
	if err != nil {
		return nil, err
	}
	misfit := bytes.IndexByte(text, 0)
	if misfit < 0 && (!utf8.Valid(text) || bytes.Contains(text, []byte("\uFFFD"))) {
		misfit = bytes.IndexRune(text, utf8.RuneError)
	}
	switch {
	case misfit < 0:
		return text, nil
	case bytes.HasPrefix(text, []byte("\x1f")):
		return nil, fault.Invalid.Errorf("the body is packed with gzip; add the header Content-Encoding: gzip")
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, fault.Invalid.Errorf("the body is a workbook or a zip archive; save the sheet as CSV")
	}
	return nil, fault.Invalid.Errorf("line %d has bytes that are not text in the body's character set; "+
		"name the right one with charset, such as charset=windows-1252 or charset=utf-16le", lineAt(text, misfit))
}

func decode(body []byte, contentType, charset string) ([]byte, error) {
	_, declared, _ := mime.ParseMediaType(contentType)
	charset = cmp.Or(charset, declared["charset"], "utf-8")
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fault.Unsupported.Errorf("charset %.40q is unknown; use a name such as utf-8 or windows-1252", charset)
	}
	if encoding == unicode.UTF8 && utf8.Valid(body) { // spares a copy of the whole body
		return bytes.TrimPrefix(body, []byte("\uFEFF")), nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	if err != nil {
		return nil, fault.Invalid.Errorf("the body is not text in charset %s: %w", charset, err)
	}
	return text, nil
}

// lineAt returns the line, from 1, on which an offset lies.
func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }
