package lifecycle

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A command is a slash command in its plain spelling.
type command string

const (
	cmdFreeze          command = "/lifecycle frozen"
	cmdStale           command = "/lifecycle stale"
	cmdRotten          command = "/lifecycle rotten"
	cmdRemove          command = "/remove-lifecycle"
	cmdRemoveStale     command = "/remove-lifecycle stale"
	cmdRemoveRotten    command = "/remove-lifecycle rotten"
	cmdUnfreeze        command = "/remove-lifecycle frozen"
	cmdClose           command = "/close"
	cmdCloseNotPlanned command = "/close not-planned"
	cmdReopen          command = "/reopen"
)

// The two kinds of command each have their own audience.
var (
	savingCommands    = []command{cmdFreeze, cmdRemove, cmdRemoveStale, cmdRemoveRotten, cmdReopen}
	advancingCommands = []command{cmdStale, cmdRotten, cmdUnfreeze, cmdClose, cmdCloseNotPlanned}
	allCommands       = slices.Concat(savingCommands, advancingCommands)
)

// stage returns the stage that the command names, if any.
func (c command) stage() Stage {
	_, stage, _ := strings.Cut(string(c), " ")
	return Stage(stage)
}

func commandToSet(stage Stage) command { return "/lifecycle " + command(stage) }

func commandToRemove(stage Stage) command { return cmdRemove + " " + command(stage) }

// parseCommands returns the commands of a line that holds nothing else, or nil.
func parseCommands(line string) []command {
	var commands []command
	for part := range strings.SplitSeq(strings.Join(strings.Fields(strings.ToLower(line)), " "), " /") {
		if commands != nil {
			part = "/" + part
		}
		known := slices.Index(allCommands, command(part))
		if known < 0 {
			return nil
		}
		commands = append(commands, allCommands[known])
	}
	return commands
}

// nearMiss returns the start of a line that was probably meant as a command, or "".
func nearMiss(line string) string {
	const wordsKept, runesKept = 3, 40
	words := strings.Fields(strings.ToLower(line))
	if !slices.ContainsFunc(words, func(word string) bool {
		near := func(name string, slips int) bool {
			return word[0] == '/' && len(word) <= len(name)+slips && levenshtein.ComputeDistance(word, name) <= slips
		}
		return near("/lifecycle", 2) || near("/remove-lifecycle", 3) || near("/close", 1) || near("/reopen", 1)
	}) {
		return ""
	}
	start := []rune(strings.Join(words[:min(len(words), wordsKept)], " "))
	if len(words) > wordsKept || len(start) > runesKept {
		return string(start[:min(len(start), runesKept)]) + "…"
	}
	return string(start)
}

func (c command) marks() bool { return c == cmdStale || c == cmdRotten }

func (c command) closes() bool { return c == cmdClose || c == cmdCloseNotPlanned }
