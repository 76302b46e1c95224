package item

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// deepestNesting bounds lists and quotes, since the parser spends time on each level for each line.
const deepestNesting = 32

// markdownParser finds blocks only. The library's parsers of code spans and
// inline HTML take quadratic time over openers that never close.
var markdownParser = func() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		blocks[i].Value = shallow{blocks[i].Value.(parser.BlockParser)}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...))
}()

// shallow opens no list or quote past the deepest nesting.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > deepestNesting && parent.Kind() != ast.KindList && bytes.ContainsAny(s.Trigger(), ">-") {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// shownText tells which parts of a comment are code, an HTML comment or a quote.
type shownText struct {
	source   string
	document ast.Node // parsed on first use, since few comments need it
	covered  []bool   // by byte
}

// covers reports whether the byte is in code or an HTML comment. Commands need
// no test for quotes: a quoted line starts with ">", so it is never taken for one.
func (s *shownText) covers(offset int) bool {
	s.parse()
	return s.covered[offset]
}

var htmlQuote = regexp.MustCompile(`(?is)<blockquote\b.*?(?:</blockquote>|$)`)

// prose returns the writer's own words, with an empty line after each block. What is covered becomes a space.
func (s *shownText) prose() string {
	s.parse()
	var words []byte
	_ = ast.Walk(s.document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() == ast.TypeInline || node.Kind() == ast.KindBlockquote {
			return ast.WalkSkipChildren, nil
		}
		for at, stop := extent(node); at < stop; at++ {
			if !s.covered[at] {
				words = append(words, s.source[at])
			} else if !bytes.HasSuffix(words, []byte(" ")) {
				words = append(words, ' ')
			}
		}
		words = append(words, "\n\n"...)
		return ast.WalkContinue, nil
	})
	return htmlQuote.ReplaceAllString(string(words), "\n\n")
}

func (s *shownText) parse() {
	if s.document != nil {
		return
	}
	s.document, s.covered = markdownParser.Parse(text.NewReader([]byte(s.source))), make([]bool, len(s.source))
	_ = ast.Walk(s.document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			s.cover(extent(node))
		case *ast.HTMLBlock:
			s.coverHTML(extent(node))
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			s.coverInline(extent(node))
		}
		return ast.WalkContinue, nil
	})
}

func extent(block ast.Node) (start, stop int) {
	if lines := block.Lines(); lines.Len() > 0 {
		return lines.At(0).Start, lines.At(lines.Len() - 1).Stop
	}
	return 0, 0
}

var inlineToken = regexp.MustCompile("(?i)\\\\[\\\\<]|`+|<!--|<(?:pre|code)\\b")

// coverInline covers the code spans and the HTML of a paragraph.
func (s *shownText) coverInline(start, stop int) {
	paragraph := s.source[start:stop]
	tokens := inlineToken.FindAllStringIndex(paragraph, -1)
	later := map[string][]int{} // where each token still comes
	for _, at := range tokens {
		token := paragraph[at[0]:at[1]]
		later[token] = append(later[token], at[0])
	}
	lastCloser, done := strings.LastIndex(paragraph, "-->"), 0
	for _, at := range tokens {
		token := paragraph[at[0]:at[1]]
		later[token] = later[token][1:]
		if token[0] == '`' && at[0] > done && paragraph[at[0]-1] == '\\' {
			token = token[1:] // the first backtick is escaped
		}
		switch {
		case at[0] < done, s.covered[start+at[0]], token == "", token == "<!--" && lastCloser < at[0]:
		case token[0] == '<':
			s.coverHTML(start+at[0], start+at[1])
		case token[0] == '`' && len(later[token]) > 0:
			done = later[token][0] + len(token)
			s.cover(start+at[1], start+done)
		default:
			done = at[1]
		}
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
		closer := htmlClosers[strings.ToLower(s.source[from:inside])]
		if at := closer.FindStringIndex(s.source[inside:]); at != nil {
			end = inside + at[0]
		}
		s.cover(inside, end)
	}
}
