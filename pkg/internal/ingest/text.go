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

// replacementCharacter is what a decoder puts for bytes that do not fit its character set.
var replacementCharacter = []byte("\uFFFD")

// Text turns a body into UTF-8: by its byte order mark, else by charset, else by
// the charset in its content type. It refuses bytes that do not fit.
func Text(body []byte, contentType, charset string) ([]byte, error) {
	text, err := decode(body, contentType, charset)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) < 0 && !bytes.Contains(text, replacementCharacter) && utf8.Valid(text) {
		return text, nil
	}
	return nil, fault.Invalid.Errorf("line %d has bytes that are not text in the body's character set; name the right one with charset, "+
		"such as charset=windows-1252 or charset=utf-16le. For a workbook, save the sheet as CSV; for gzip, add the header Content-Encoding: gzip",
		lineAt(text, bytes.IndexAny(text, "\x00\uFFFD")))
}

func decode(body []byte, contentType, charset string) ([]byte, error) {
	_, declared, _ := mime.ParseMediaType(contentType)
	charset = cmp.Or(charset, declared["charset"], "utf-8")
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fault.Unsupported.Errorf("charset %.40q is unknown; use a name such as utf-8 or windows-1252", charset)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	if err != nil {
		return nil, fault.Invalid.Errorf("the body is not text in charset %s: %w", charset, err)
	}
	return text, nil
}

// lineAt returns the line, from 1, on which an offset lies.
func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }
