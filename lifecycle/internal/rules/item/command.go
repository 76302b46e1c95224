package item

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Command is a slash command in its plain spelling.
type Command string

// The commands.
const (
	CmdFreeze          Command = "/lifecycle frozen"
	CmdStale           Command = "/lifecycle stale"
	CmdRotten          Command = "/lifecycle rotten"
	CmdRemove          Command = "/remove-lifecycle"
	CmdRemoveStale     Command = "/remove-lifecycle stale"
	CmdRemoveRotten    Command = "/remove-lifecycle rotten"
	CmdUnfreeze        Command = "/remove-lifecycle frozen"
	CmdClose           Command = "/close"
	CmdCloseNotPlanned Command = "/close not-planned"
	CmdReopen          Command = "/reopen"
)

var allCommands = []Command{
	CmdFreeze, CmdStale, CmdRotten, CmdRemove, CmdRemoveStale, CmdRemoveRotten, CmdUnfreeze,
	CmdClose, CmdCloseNotPlanned, CmdReopen,
}

// Stage returns the stage that the command names, if any.
func (c Command) Stage() Stage {
	_, stage, _ := strings.Cut(string(c), " ")
	return Stage(stage)
}

// CommandToSet returns the command that puts an item in the stage.
func (s Stage) CommandToSet() Command { return "/lifecycle " + Command(s) }

// CommandToRemove returns the command that takes an item out of the stage.
func (s Stage) CommandToRemove() Command { return CmdRemove + " " + Command(s) }

// ParseCommands returns the commands of a line that holds nothing else, or nil.
func ParseCommands(line string) []Command {
	var commands []Command
	for part := range strings.SplitSeq(strings.Join(strings.Fields(strings.ToLower(line)), " "), " /") {
		if commands != nil {
			part = "/" + part
		}
		known := slices.Index(allCommands, Command(part))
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

// Marks reports whether the command asks for a stale or rotten mark.
func (c Command) Marks() bool { return c == CmdStale || c == CmdRotten }

// Closes reports whether the command asks for a close.
func (c Command) Closes() bool { return c == CmdClose || c == CmdCloseNotPlanned }
