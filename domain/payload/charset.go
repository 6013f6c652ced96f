package payload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Charset turns text into a system's bytes, and back. Its zero value is UTF-8.
type Charset struct {
	name     string
	encoding encoding.Encoding
}

// syntax holds the characters that give a request its structure.
const syntax = "\r\n !\"#%&'+,-./09:;<=>?@AZ[\\]_az{}~"

// CharsetNamed finds a charset by its IANA name. It must keep ASCII as it is, and have no shift states.
func CharsetNamed(name string) (Charset, error) {
	found, err := ianaindex.MIME.Encoding(name)
	if err != nil || found == nil {
		return Charset{}, errors.New("is not a known charset; use an IANA name such as UTF-8, GBK (which covers GB2312), GB18030, Big5, Shift_JIS or ISO-8859-1")
	}
	if found == unicode.UTF8 {
		return Charset{}, nil
	}
	canonical, _ := ianaindex.MIME.Name(found) // What the index gave, it can name.
	charset := Charset{cmp.Or(canonical, name), found}
	if kept, _ := found.NewEncoder().String(syntax); kept != syntax || strings.HasPrefix(charset.name, "ISO-2022") {
		return Charset{}, errors.New("does not keep ASCII as it is, which URLs and headers need; use UTF-8")
	}
	return charset, nil
}

// IsUTF8 reports whether text goes as it is.
func (c Charset) IsUTF8() bool { return c.encoding == nil }

// Name is the charset's IANA name.
func (c Charset) Name() string { return cmp.Or(c.name, "UTF-8") }

// Encode fails unless the system will read exactly this text.
func (c Charset) Encode(text []byte) ([]byte, error) {
	if c.IsUTF8() && utf8.Valid(text) {
		return text, nil
	}
	if !c.IsUTF8() {
		encoded, err := c.encoding.NewEncoder().Bytes(text)
		if err == nil && c.Decode(string(encoded)) == string(text) {
			return encoded, nil
		}
	}
	return nil, fmt.Errorf("holds a character that %s lacks", c.Name())
}

// Escape encodes text as one component of a URL or a form: all but letters, digits and -._~ is percent-encoded.
func (c Charset) Escape(text string) (string, error) {
	encoded, err := c.Encode([]byte(text))
	return Percent(string(encoded), ""), err
}

// Percent escapes every byte but ASCII letters, digits, -._~ and those to keep.
func Percent(text, keep string) string {
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || strings.IndexByte("-._~", b) >= 0 || strings.IndexByte(keep, b) >= 0 {
			out = append(out, b)
		} else {
			out = append(out, '%', digits[b>>4], digits[b&15])
		}
	}
	return string(out)
}

// unlessDeclared reads labels as browsers do, since a system that says GB2312 means GBK.
func (c Charset) unlessDeclared(labels ...string) Charset {
	for _, label := range labels {
		if label == "" {
			continue
		}
		if found, err := htmlindex.Get(label); err == nil && found == unicode.UTF8 {
			return Charset{}
		} else if err == nil && found != encoding.Replacement {
			return Charset{label, found}
		}
	}
	return c
}

var xmlDeclaration = regexp.MustCompile(`^<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)`)

func declaredInXML(body []byte) string {
	const longest = 200
	if body = bytes.TrimSpace(body); !bytes.HasPrefix(body, []byte("<?xml")) {
		return ""
	}
	found := xmlDeclaration.FindSubmatch(body[:min(longest, len(body))])
	// A declaration that could be read as ASCII is not in UTF-16, whatever a serialiser wrote in it.
	if found == nil || bytes.HasPrefix(bytes.ToLower(found[1]), []byte("utf-16")) {
		return ""
	}
	return string(found[1])
}

func (c Charset) decodeBody(body []byte) []byte {
	if c.IsUTF8() && (len(body) == 0 || body[0] < utf8.RuneSelf) {
		return body
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(cmp.Or(c.encoding, encoding.Nop).NewDecoder()), body) // Decoders replace what they cannot read.
	return text
}

// Decode turns a field in the charset into UTF-8.
func (c Charset) Decode(field string) string {
	text, _ := cmp.Or(c.encoding, encoding.Nop).NewDecoder().String(field) // Decoders replace what they cannot read.
	return text
}
