package item

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
)

// A Question is what a text asks, and of whom. It holds none of the text's prose.
type Question struct {
	OfReader  bool     // a question says "you", and is put to nobody by name
	Requests  bool     // a request, such as "please rebase", is put to nobody by name
	Names     []string // the logins that a question is put to
	Requested []string // the logins that a request is put to
}

// Asks reports whether the words ask something of the item's author.
func (q Question) Asks(it *Item) bool {
	requests := q.Requests || glob.Listed(q.Requested, it.Author.Login)
	return q.OfReader || glob.Listed(q.Names, it.Author.Login) || requests && it.Kind == PullRequest
}

// These bound what a Question holds, however long the text is.
const longestLogin, mostNames = 39, 50

const (
	handle  = `@[a-z\d][\w-]*(?:/[\w-]+)?` // of a person or a team
	handles = `(?:` + handle + `(?:[ ,&*]|\band\b)*)+`
	// edits holds the stems of what a reviewer asks to have done to a change.
	edits = `(?:rebas|squash|split|add|remov|drop|revert|replac|renam|mov|chang|updat|document)`
)

var (
	// Japanese and Chinese often mark a question with a word.
	questionMarks = strings.Fields("? ？ ؟ ¿ ՞ ፧ \u037e ‽ ⁇ ⁈ ⁉ ❓ か。 吗 嗎")
	// cues has a piece of all that can ask. Its last is the first byte of most Greek letters.
	cues = append([]string{
		"please", "feel free", "can you", "ould you", "you can", "you could", "you should", "must", "have to",
		"want to", "need", "ould be", "suggest", "recommend", "consider", "\xce",
	}, questionMarks...)

	couldYou = anyOf(`(?:^|[,:]|` + handle + `)[ *_]*(?:please )?(?:can|could|would) you\b`)
	you      = anyOf(`(?:\b|_)you(?:rs?|rself)?(?:\b|_)`)
	request  = anyOf(
		`\b(?:please|feel free to)\b`,
		`^consider\b`,
		`\bi(?:['’]d| would)? (?:suggest|recommend)\b`,
		`\byou(?:['’]ll| will)? (?:can|could|should|must|need|have to|(?:may|might) want to)(?:$|[^\w'’])`,
		`\b(?:(?:should|must|needs? to) be|would be \w+ to) `+edits+`(?:e|p?ed)?\b`,
		`\bneeds (?:an? |some |more )?(?:`+edits+`|tests?\b|work\b)`,
	)
	// courtesy has the words of a request, and asks nothing. Its last is said to a robot.
	courtesy = anyOf(
		`\b(?:please,? |feel free to |you can )+(?:note|see|wait|bear|expect|ignore|excuse|ping)\b`,
		`\b(?:please,? |you can )be (?:patient|aware|advised|assured)\b`,
		`^/\S+ please\b`,
	)
	// musing marks a question that is for the project at large, or is only a remark in brackets.
	musing = anyOf(`\b(?:i|who|(?:some|any)(?:one|body)|(?:should|shall|do|are) we|merge)\b`, `\)$`)

	mention   = anyOf(handle)
	addresses = anyOf(`^[^\pL@]*(?:(?:hi|hello|hey|thanks|thank you)[ ,]+)?` + handles)
	tellsOf   = anyOf(`^(?:['’]s|is|was|has|will|\w+ed)\b`) // after a name, it shows that nobody is addressed
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

func hasAny(text string, pieces []string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(text, piece) })
}

// questionIn applies the manual's test for words. A sentence is put to
// those whom it names, or else to those whom the text last addressed.
func questionIn(shown *shownText) (q Question) {
	if !hasAny(strings.ToLower(shown.source), cues) {
		return q
	}
	// Patterns are slow, so they see only the paragraphs that may ask or address someone.
	paragraphs := slices.DeleteFunc(strings.SplitAfter(shown.prose(), "\n\n"), func(paragraph string) bool {
		return !strings.Contains(paragraph, "@") && !hasAny(strings.ToLower(paragraph), cues)
	})
	var addressed []string
	for _, sentence := range sentences(strings.Join(paragraphs, "")) {
		if opening := addresses.FindString(sentence); opening != "" && !tellsOf.MatchString(sentence[len(opening):]) {
			addressed = mention.FindAllString(opening, mostNames)
		}
		if hasAny(sentence, cues) {
			q.read(sentence, addressed)
		}
	}
	return q
}

func (q *Question) read(sentence string, addressed []string) {
	names := mention.FindAllString(sentence, mostNames)
	saysYou := you.MatchString(strings.ReplaceAll(sentence, "thank you", ""))
	asks := hasAny(sentence, questionMarks) || couldYou.MatchString(sentence)
	asks = asks && (names != nil || saysYou || !musing.MatchString(sentence))
	if names == nil {
		names = addressed
	}
	if asks {
		q.OfReader = q.OfReader || names == nil && saysYou
		q.Names = withLogins(q.Names, names)
	}
	// On a pull request, a reviewer's plain question is a polite request: "Why not use a map?"
	if asks || request.MatchString(courtesy.ReplaceAllString(sentence, "")) {
		q.Requests = q.Requests || names == nil
		q.Requested = withLogins(q.Requested, names)
	}
}

// withLogins adds the mentions to the list. It copies them, so that the text's memory can be freed.
func withLogins(list, mentions []string) []string {
	for _, name := range mentions {
		login := strings.TrimRight(name[1:], "_")
		if len(list) < mostNames && len(login) <= longestLogin && !slices.Contains(list, login) {
			list = append(list, strings.Clone(login))
		}
	}
	return list
}

var (
	// aside finds what is not the writer's own sentence, or has a stop that ends none.
	aside = anyOf(
		`(?:://|\bwww\.)[^\s<>？。，]*[^\s<>？。，؟?!.,:)*_]`, // an address, without the punctuation after it
		`[\w.+-]*[a-zA-Z\d]@[\w-]+|/@[\w-]+`,            // an e-mail address, or a path
		`!\[[^\[\]]*|\]\([^()\n]*\)|</?[a-zA-Z][^<>]*>`, // an image, a link's target, or a tag
		`"[^"\n]*"|“[^“”\n]*”`,
		`\?\.?[a-zA-Z\d=&]+|\(\?\)`, // a query, an operator, or a doubt about one word
		`\b(?:e\.g|i\.e|vs|etc)\.`,
	)
	// goesOn finds a line break, or a question in brackets, after which the same sentence goes on.
	goesOn      = anyOf("(?:\\n|\\([^()]*\\?\\),?) *([\\p{Ll}`])")
	greekMark   = anyOf(`(\p{Greek}{2});`)
	namesAfter  = anyOf(`(?m)([?？؟]) *(` + handles + `)$`)
	onlyNames   = anyOf(`^[\s*_]*(?:` + handles + `[:.!]?\s*)?$`)
	sentenceEnd = anyOf(`[.!][)*_]*\s|\?+\)?|[\n。！？؟]`)
)

// sentences splits prose, in lower case. Names that stand alone go with the
// question before them on their line, or else with the sentence that follows.
func sentences(prose string) (all []string) {
	prose = strings.ToLower(goesOn.ReplaceAllString(aside.ReplaceAllString(prose, " "), " $1"))
	prose = namesAfter.ReplaceAllString(greekMark.ReplaceAllString(prose, "$1?"), " $2$1") + "\n"
	start, last := 0, 0
	for _, at := range sentenceEnd.FindAllStringIndex(prose, -1) {
		if !onlyNames.MatchString(prose[last:at[1]]) {
			all, start = append(all, strings.Join(strings.Fields(prose[start:at[1]]), " ")), at[1]
		}
		last = at[1]
	}
	return all
}
