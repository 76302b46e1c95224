package item

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// askCases lists texts by where they ask something of the author, who is Ana.
var askCases = map[string][]string{
	"anywhere": {
		"Which version do you run?", "What is your locale?", "DID YOU RESTART IT?", "_Do you_ see it?",
		"Could you send the log.", "If it comes back, can you say so", "Can you tell me:\n- the version\n- the system",
		"Did you try\nwithout the cache?", "Did you set\r\n`CACHE`?", "Do you use a proxy, e.g. Squid?",
		"Did you read https://example.com/faq?", "Did you read [the guide](https://example.com/?a=b)?",
		"It may be the cache. (Did you clear it?)", "- [ ] Do you have a log?", "## Do you have a log?",
		"> It hangs.\n\nDo you have a log?", "```\nx\n```\nDo you have a log?", "<p>Do you have a log?</p>",
		"Can you send a log? cc @bo", "cc @bo\nDo you have a log?", "Do you have a log?\n\n@bo, this may be yours.",
		"@bo fixed that in May. Do you still see it?", "@bo's patch is in. Do you still see it?",
		"Did you write to bo@example.com?", "Is there a log that you can see?", "/hold Could you add a test?",

		"@ana, is it still so?", "Is it still so, @ANA?", "Is it still so? @ana", "**@ana** is it so?", "_@ana_ so?",
		"@ana,\nIs it still so?", "@ana\n\n> It hangs.\n\nCan I see the log?", "Hi @ana!\n\nWhich version?",
		"@ana thanks. Which version?", "@bo and @ana: which version?", "@bo, look.\n@ana which version?",
		"@ana 请问是哪个版本？", "请问@ana是哪个版本?谢谢", "@ana 还有问题吗", "@ana どの版ですか。", "@ana ما هو الإصدار؟",
		"@ana ¿qué versión usas", "@ana quelle version ?", "@ana ποια έκδοση;", "@ana какая версия?",
	},
	"on a pull request": {
		"Please be sure to add a test.",
		"Please rebase.", "Squash these, please.", "@ana please add a test.", "@ana\nPlease rebase.",
		"This needs a rebase.", "It needs some tests.", "The flag should be renamed.", "I'd suggest a map.",
		"You'll need to sign the agreement.", "Why not use a map?", "Maybe split this up?",
		"Can we rename it?", "You can use a map here.", "Feel free to take my commit.", "Consider a map.",
		"It would be good to add a test.", "You can use a map (or a set?) for that.",
	},
	"nowhere": {
		"", "Confirmed.", "Pull requests are welcome.", "You are right. I will fix it.", "I am pleased with this.",
		"Thanks @ana, that helps.", "Please note that we are in a freeze.", "Please bear with us.", "/retest please",
		"This should be fine.", "This should be merged after the release.", "It needs a second review.",
		"You can ignore that check.", "Nor could you have known.", "You can't have known.", "Can we merge it?",
		"Please be patient.",
		"Please feel free to ping me.", "It would be good to have this.", "You see a map (or a set?) there.",
		"Should we take this now?", "Can someone review this?", "Thank you, who is next?", "It is rare (never?).",
		"Thanks for your report. Shall we fix it now?", "@ana thanks. Should we fix it now?",

		"`are you sure?`", "``a ` are you sure?``", "```\nare you sure?\n```", "~~~\nplease", "    are you sure?",
		"- a\n  ```\n  are you sure?\n  ```", "<pre>\n\nare you sure?</pre>", "a <code>are you sure?</code>",
		"> Can you fix it?", "> It hangs.\nCan you fix it?", "- > Can you fix it?", "> > a\n> please rebase",
		"<blockquote>\n\nCan you fix it?\n\n</blockquote>", `It prints "are you sure?" and hangs.`, "It says “you?”.",
		"<!-- Can you fix it? -->", "a <!-- you? --> b", "<!--\n\nplease rebase\n\n-->",
		"You see it at https://example.com/a?b=c.", "See <https://example.com/please/you?>", "You: www.example.com/?-a",
		"You have [a guide](/faq?).", "[1]: https://example.com/you?-", `You see <img src="a?" alt=b?> it.`,
		"![can you see?](a.png)", "You call a?.b there.", "Should we write to me@ana.example?",
		"Do we link to example.com/@ana?", "Should we ask `@ana`?",

		"@bo, what do you think?", "What do you think, @bo?", "What do you think? @bo", "@bo\nCan you look?",
		"@bo this is your area.\n\nWhat do you think?", "Hey @bo. Can you look?", "@bo please review.",
		"@anabel, is it so?", "@ana-b, is it so?", "@ana/core, can you look?", "@ana thanks.\n@bo can you look?",
	},
}

func whereItAsks(q Question) string {
	ana := Actor{Login: "Ana"}
	switch {
	case q.Asks(&Item{Kind: Issue, Author: ana}):
		return "anywhere"
	case q.Asks(&Item{Kind: PullRequest, Author: ana}):
		return "on a pull request"
	}
	return "nowhere"
}

func TestWhichWordsAskTheAuthor(t *testing.T) {
	for want, texts := range askCases {
		for _, text := range texts {
			if got := whereItAsks(ParseText(text).Question); got != want {
				t.Errorf("%q asks %s, want %s", text, got, want)
			}
		}
	}
}

func TestAQuestionHoldsFewAndShortNames(t *testing.T) {
	text := "@" + strings.Repeat("x", longestLogin+1) + " so? "
	for n := range 2 * mostNames {
		text += fmt.Sprintf("@user-%d, @user-0, so? ", n)
	}
	q := ParseText(text).Question
	if len(q.Names) != mostNames || len(q.Requested) != mostNames || q.Names[0] != "user-0" || q.Names[1] != "user-1" {
		t.Errorf("got %v", q)
	}
}

func TestAPlainCommentIsNotParsed(t *testing.T) {
	shown := shownText{source: "Thank you. I see it too, with `cache: true`."}
	if questionIn(&shown); shown.document != nil {
		t.Error("it was parsed")
	}
}

func FuzzQuestion(f *testing.F) {
	for _, texts := range askCases {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		q := ParseText(markdown).Question
		for _, login := range append(q.Names, q.Requested...) {
			if login == "" || len(login) > longestLogin || !strings.Contains(strings.ToLower(markdown), login) {
				t.Errorf("%q names %q", markdown, login)
			}
		}
		for _, indent := range []string{"> ", "    "} {
			shown := indent + strings.ReplaceAll(UnixLines(markdown), "\n", "\n"+indent)
			if q := ParseText(shown).Question; !reflect.DeepEqual(q, Question{}) {
				t.Errorf("%q asks %+v though it is only shown", shown, q)
			}
		}
	})
}

// BenchmarkQuestion takes a common comment, and texts that are hard on the test for
// words, at a tenth of GitHub's greatest length and at all of it. The speed should be the same at both.
func BenchmarkQuestion(b *testing.B) {
	for name, piece := range map[string]string{
		"statements": "I see it too. ", "questions": "Do you see it? ", "marks": "?", "names": "@a ",
		"lines of names": "@A\n", "names after": "? @a @b x", "brackets": "(a ](", "tags": "<a ", "quotes": "“a ",
		"addresses": "://.", "one word": "a", "images": "![", "blockquotes": "<blockquote>a</blockquote>",
		"stops": ".)",
	} {
		for _, size := range []int{6500, 65000} {
			markdown := strings.Repeat(piece, size/len(piece))
			if name != "statements" {
				markdown += " you?"
			}
			b.Run(name+" "+strconv.Itoa(size), func(b *testing.B) {
				b.SetBytes(int64(len(markdown)))
				for b.Loop() {
					ParseText(markdown)
				}
			})
		}
	}
}
