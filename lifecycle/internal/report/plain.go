package report

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes untrusted text into one line that is safe for a terminal and for
// a workflow log. The result has no control, escape or bidirectional formatting
// characters, holds no "##[", and does not begin with "::".
func Plain(s string) string {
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
	return lineStart(strings.ReplaceAll(strings.TrimRight(s, " "), "##[", "## ["))
}

// lineStart makes plain text fit to begin a line, where "::" would be a workflow command.
func lineStart(s string) string {
	if s = strings.TrimLeft(s, " "); strings.HasPrefix(s, "::") {
		return ": " + s[1:]
	}
	return s
}

func invisible(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

// urlPunctuation is what net/url may leave as it is, yet would end a link in Markdown.
var urlPunctuation = strings.NewReplacer(
	" ", "%20", `"`, "%22", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C")

// link returns the item's address if it is fit to be a link, and "" if not.
func (r Ref) link() string {
	u, err := url.Parse(r.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		u.User != nil || Plain(r.URL) != r.URL {
		return ""
	}
	return urlPunctuation.Replace(u.String())
}
