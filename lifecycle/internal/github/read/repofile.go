package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const largestFile = 1 << 20

type blobFields struct {
	Text                  *string
	ByteSize              int
	IsBinary, IsTruncated bool
}

// fileShape asks a repository for its own policy file.
type fileShape struct {
	File struct {
		Typename leaf       `graphql:"__typename"`
		Blob     blobFields `graphql:"... on Blob"`
	} `graphql:"file:object(expression:$file)" if:"readFile"`
}

// A fileReply keeps a null, which says that there is no file, apart from a field that did not come.
type fileReply struct{ File json.RawMessage }

func (s *survey) fileVariables() variables {
	path := s.query.RepoFile
	return variables{"file": githubv4.String("HEAD:" + path), "readFile": githubv4.Boolean(path != "")}
}

// repoFile takes the faults of the repository. One that has no path may be the cause of a null.
func (r fileReply) repoFile(about faults) sweep.RepoFile {
	var file *struct {
		Typename string `json:"__typename"`
		blobFields
	}
	err := json.Unmarshal(r.File, &file)
	about = about.Under("file").UnlessExplained(file != nil)
	switch {
	case err != nil, len(about) > 0, file != nil && file.Typename == "":
		err = about.Explain()
	case file == nil:
		return sweep.RepoFile{}
	case file.Typename != "Blob":
		err = errors.New("it is not a file")
	case max(file.ByteSize, len(orZero(file.Text))) > largestFile:
		err = errors.New("it is over 1 MiB; make it smaller")
	case file.IsBinary:
		err = errors.New("GitHub takes it for a binary file; save it as UTF-8")
	case file.IsTruncated:
		err = errors.New("GitHub gives only its start; make it smaller")
	case file.Text == nil:
		err = errors.New("GitHub gives no text for it; save it as UTF-8")
	default:
		return sweep.RepoFile{Exists: true, Text: *file.Text}
	}
	return sweep.RepoFile{Err: err}
}

// readMissingFiles reads the files that no listing has brought.
func (s *survey) readMissingFiles(ctx context.Context) error {
	shape := reflect.TypeFor[byIDs[onRepo[fileShape]]]()
	missing := slices.DeleteFunc(s.scopedRepos(), func(r *scopedRepo) bool { return r.needs != nil })
	for _, repos := range byAccount(s.Reader, missing, (*scopedRepo).name) {
		for len(repos) > 0 {
			var ids []ID
			reply, err := askSized[byIDs[fileReply]](ctx, s.Reader, s.repoSize, func(size int) (query, int) {
				ids = nil
				for _, repo := range repos[:min(size, len(repos))] {
					ids = append(ids, ID(repo.ID))
				}
				vars := s.fileVariables()
				vars["ids"] = ids
				return query{repo: repos[0].name(), shape: shape, variables: vars}, len(ids)
			})
			if sweep.Fatal(err) {
				return err
			}
			for i, repo := range repos[:len(ids)] {
				about := reply.Faults.Under("nodes").At(i)
				if len(reply.Data.Nodes) == len(ids) && reply.Data.Nodes[i] != nil {
					s.askNeeds(repo, reply.Data.Nodes[i].repoFile(about))
				} else {
					s.askNeeds(repo, sweep.RepoFile{Err: cmp.Or(err, about.Explain())})
				}
			}
			repos = repos[len(ids):]
		}
	}
	return nil
}
