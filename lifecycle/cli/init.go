package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/importer"
)

func initCommand(b build) *cobra.Command {
	var preset, source string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Print a policy: a preset, or one imported from another stale bot",
		Example: `  reaper init --preset considerate > policy.yaml
  reaper init --import .github/workflows/stale.yml > policy.yaml`,
		Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			var text []byte
			switch {
			case source == "":
				text, err = policyfile.Preset(cmp.Or(preset, policyfile.PresetNames[0]), b.builtin)
			case preset != "":
				err = errors.New("give --preset or --import, not both")
			default:
				text, err = reading(source, func(r io.Reader) ([]byte, error) {
					text, warnings, err := importer.Convert(source, r)
					for _, warning := range warnings {
						say("warning: " + warning)
					}
					return text, err
				})
			}
			if err != nil {
				return err
			}
			_, err = os.Stdout.Write(text)
			return failedOutput(err)
		},
	}
	cmd.Flags().StringVar(&preset, "preset", "", "the preset's `NAME`: "+strings.Join(policyfile.PresetNames, ", "))
	cmd.Flags().StringVar(&source, "import", "",
		"a workflow that uses actions/stale, or the `FILE` of probot/stale or probot/no-response")
	complete(cmd, "preset", policyfile.PresetNames...)
	return cmd
}
