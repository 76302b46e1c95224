// Package inert makes untrusted text safe for a terminal and for a workflow log.
package inert

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line makes untrusted text into one line that is safe for a terminal and for
// a workflow log. The result has no control, escape or bidirectional formatting
// characters, holds no "##[", and does not begin with "::".
func Line(s string) string {
	var kept rune
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			r = ' '
		case unicode.IsControl(r):
			r = utf8.RuneError
		case invisible(r) && (kept < utf8.RuneSelf || unicode.Is(unicode.Bidi_Control, r)):
			// Emoji and some scripts need their joiners. Within ASCII they only hide things.
			return -1
		}
		kept = r
		return r
	}, s)
	return LineStart(strings.ReplaceAll(strings.TrimRight(s, " "), "##[", "## ["))
}

// LineStart makes plain text fit to begin a line, where "::" would be a workflow command.
func LineStart(s string) string {
	if s = strings.TrimLeft(s, " "); strings.HasPrefix(s, "::") {
		return ": " + s[1:]
	}
	return s
}

func invisible(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

// AppendJSON appends JSON with the same meaning, in which nothing is left that
// a terminal or a workflow log would act on. All of that stands within strings,
// where an escape is always allowed.
func AppendJSON(dst, encoded []byte) []byte {
	for len(encoded) > 0 {
		r, size := utf8.DecodeRune(encoded)
		if r == '[' && bytes.HasSuffix(dst, []byte("##")) || r > '~' && (unicode.IsControl(r) || invisible(r)) {
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		} else {
			dst = append(dst, encoded[:size]...)
		}
		encoded = encoded[size:]
	}
	return dst
}
