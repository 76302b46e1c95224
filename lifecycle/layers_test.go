package lifecycle_test

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsObeyTheOrderInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "## Packages")
	table, _, _ = strings.Cut(table, "\n#")
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(table, -1) {
		order = append(order, strings.Split(row[1], "`, `")...)
	}
	place := func(path string) int { return slices.Index(order, strings.TrimPrefix(path, "lifecycle/internal/")) }
	err = fs.WalkDir(os.DirFS(".."), "lifecycle", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || strings.Contains(dir, "githubtest") {
			return err
		}
		pkg, _ := build.ImportDir(filepath.Join("..", dir), 0) // It fails for a folder without code.
		if len(pkg.GoFiles) > 0 && place(dir) < 0 {
			t.Errorf("the manual lacks %s", dir)
		}
		for _, path := range pkg.Imports {
			if _, own, ours := strings.Cut(path, "/reaper/"); ours && place(own) >= place(dir) {
				t.Errorf("%s imports %s, which does not come before it", dir, own)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
