package lifecycle

import (
	"cmp"
	"strings"
)

// comment joins paragraphs and ends them with the marker.
func comment(m marker, paragraphs ...string) Write {
	var body strings.Builder
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			body.WriteString(paragraph + "\n\n")
		}
	}
	return Write{Op: OpComment, Body: body.String() + m.String()}
}

func (r *replay) stageNotice(after Course, cause Cause, forProw ...string) Write {
	custom := r.say(r.rule.step(after.stage).Message, after)
	m := marker{step: markerStep(after.stage), promise: after.promise, head: r.item.shortHead()}
	return comment(m, append([]string{cmp.Or(custom, r.stageWording(after, cause))}, forProw...)...)
}

func (r *replay) closeNotice(forProw ...string) Write {
	custom := r.say(r.rule.Close.Message, Course{owed: Close})
	m := marker{step: stepClose}
	if r.deletesBranch() {
		m.head = r.item.shortHead()
	}
	return comment(m, append([]string{cmp.Or(custom, r.closeWording())}, forProw...)...)
}

// say renders a policy's message, or returns "" for none. Prow would obey a
// line that shows the reader a command, so beside Prow such a line becomes code.
func (r *replay) say(message *Message, after Course) string {
	text, err := message.render(r.fields(after))
	if err != nil {
		r.note("the policy's message failed, so it is not used: " + err.Error())
	}
	if !r.policy.Prow {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if parseCommands(line) != nil {
			lines[i] = "`" + strings.TrimSpace(line) + "`"
		}
	}
	return strings.Join(lines, "\n")
}
