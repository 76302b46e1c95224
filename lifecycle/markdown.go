package lifecycle

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdownParser leaves out links and emphasis, which hide no line.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
	),
)

// shownText tells which parts of a comment are code or an HTML comment. Quotes
// need no parser: a quoted line starts with ">", so it is never taken for a command.
type shownText struct {
	source  string
	covered []bool // by byte; made on first use, since few comments need it
}

func (s *shownText) covers(offset int) bool {
	if s.covered == nil {
		s.parse()
	}
	return s.covered[offset]
}

func (s *shownText) parse() {
	s.covered = make([]bool, len(s.source))
	document := markdownParser.Parse(text.NewReader([]byte(s.source)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			each(node.Lines(), s.cover)
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				s.cover(node.Segment.Start, node.Segment.Stop)
			}
		case *ast.HTMLBlock:
			each(node.Lines(), s.coverHTML)
		case *ast.RawHTML:
			each(node.Segments, s.coverHTML)
		}
		return ast.WalkContinue, nil
	})
}

func each(segments *text.Segments, visit func(start, stop int)) {
	for _, segment := range segments.Sliced(0, segments.Len()) {
		visit(segment.Start, segment.Stop)
	}
}

func (s *shownText) cover(start, stop int) {
	for i := start; i < min(stop, len(s.covered)); i++ {
		s.covered[i] = true
	}
}

var (
	htmlOpener  = regexp.MustCompile(`(?i)<!--|<(?:pre|code)\b`)
	htmlClosers = map[string]*regexp.Regexp{
		"<!--":  regexp.MustCompile(`-->`),
		"<pre":  regexp.MustCompile(`(?i)</pre`),
		"<code": regexp.MustCompile(`(?i)</code`),
	}
)

// coverHTML covers the inside of each comment, <pre> and <code> that opens in
// a piece of HTML. As in a browser, it runs on past the end of the Markdown block.
func (s *shownText) coverHTML(start, stop int) {
	for _, found := range htmlOpener.FindAllStringIndex(s.source[start:stop], -1) {
		from, inside := start+found[0], start+found[1]
		if s.covered[from] {
			continue
		}
		end := len(s.source)
		if closer := htmlClosers[strings.ToLower(s.source[from:inside])].FindStringIndex(s.source[inside:]); closer != nil {
			end = inside + closer[0]
		}
		s.cover(inside, end)
	}
}
