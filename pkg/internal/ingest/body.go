// Package ingest turns request bodies into readings and features, and readings
// back into CSV. It does no I/O, and checks a body whole before it returns any of it.
package ingest

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"zerorow/pkg/internal/fault"
)

const (
	// MaxBody is the most bytes that a request may carry. Grafana hands a plugin
	// each request whole, as one message.
	MaxBody = 8 << 20
	// MaxUnpacked is the most bytes that a body may have once gzip is undone.
	MaxUnpacked = 64 << 20
)

// Unpack undoes a body's Content-Encoding. It stops unpacking at the limit.
func Unpack(body []byte, contentEncoding string) ([]byte, error) {
	if packed, err := isPacked(body, contentEncoding); !packed {
		return body, err
	}
	var unpacked bytes.Buffer
	_, err := gunzip(&unpacked, body)
	return unpacked.Bytes(), err
}

// UnpackedSize returns the length of what Unpack would, or its error, without the memory that it takes.
func UnpackedSize(body []byte, contentEncoding string) (int64, error) {
	if packed, err := isPacked(body, contentEncoding); !packed {
		return int64(len(body)), err
	}
	return gunzip(io.Discard, body)
}

// isPacked also refuses a body that may not be sent.
func isPacked(body []byte, contentEncoding string) (bool, error) {
	if len(body) > MaxBody {
		return false, fault.TooLarge.Errorf("the body is over %d MiB; send it in parts, or with gzip and Content-Encoding: gzip", MaxBody>>20)
	}
	switch strings.ToLower(strings.TrimSpace(contentEncoding)) {
	case "", "identity":
		return false, nil
	case "gzip", "x-gzip":
		return true, nil
	}
	return false, fault.Unsupported.Errorf("Content-Encoding %.40q is not supported; use gzip or none", contentEncoding)
}

func gunzip(into io.Writer, body []byte) (size int64, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		size, err = io.Copy(into, io.LimitReader(reader, MaxUnpacked+1))
	}
	switch {
	case err != nil:
		return 0, fault.Invalid.Errorf("the body is not whole gzip, though Content-Encoding says so: %w", err)
	case size > MaxUnpacked:
		return 0, fault.TooLarge.Errorf("the body is over %d MiB once unpacked; send it in parts", MaxUnpacked>>20)
	}
	return size, nil
}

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
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	if err != nil {
		return nil, fault.Invalid.Errorf("the body is not text in charset %s: %w", charset, err)
	}
	return text, nil
}

// lineAt returns the line, from 1, on which an offset lies.
func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }
