package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A scopedRepo is a repository of which some or all items are to be listed.
type scopedRepo struct {
	repoName
	needs *tracker.RepoNeeds // nil until its file has been read
}

// addToScope asks what the repository needs at once if it can, so that no file has to be kept.
func (s *survey) addToScope(name repoName, file fileReply, about faults) {
	if s.scoped[name.NameWithOwner] == nil {
		s.scoped[name.NameWithOwner] = &scopedRepo{repoName: name}
	}
	switch repo := s.scoped[name.NameWithOwner]; {
	case repo.needs != nil:
	case s.query.RepoFile == "":
		s.askNeeds(repo, tracker.RepoFile{})
	case file.File != nil:
		s.askNeeds(repo, file.repoFile(about))
	}
}

func (s *survey) askNeeds(repo *scopedRepo, file tracker.RepoFile) {
	repo.needs = &tracker.RepoNeeds{}
	if s.query.ForRepo != nil {
		*repo.needs = s.query.ForRepo(repo.name(), file)
	}
}

// applyNeeds sets each repository's facts, and drops the repositories that are skipped or ask for too much.
func (s *survey) applyNeeds(ctx context.Context) error {
	byName := func(a, b *scopedRepo) int { return strings.Compare(a.name(), b.name()) }
	repos := slices.SortedFunc(maps.Values(s.scoped), byName)
	if err := s.readMissingFiles(ctx, repos); err != nil {
		return err
	}
	var optional policy.Facts
	for _, repo := range repos {
		if !repo.needs.Skip {
			optional |= repo.needs.Facts &^ s.query.Facts
		}
	}
	if s.query.OptionalFacts {
		optional |= s.query.Facts
	}
	lacking, err := s.lackingFacts(ctx, repos, optional)
	if err != nil {
		return err
	}
	s.facts, s.found.Lacking = s.query.Facts&^lacking, s.query.Facts&lacking
	for _, repo := range repos {
		own := repo.needs.Facts &^ s.query.Facts
		s.repoFacts[repo.name()] = own
		if own&lacking != 0 && !repo.needs.Skip {
			repo.needs.Skip = true
			tooOld := tracker.LacksFacts(own&lacking, "this server is too old for that")
			s.sink.Problem(repo.name(), tracker.Classed(transport.TooOld, tooOld))
		}
	}
	s.repos = slices.DeleteFunc(s.repos, func(r *repoNode) bool { return s.scoped[r.NameWithOwner].needs.Skip })
	maps.DeleteFunc(s.picked, func(key tracker.Key, _ pick) bool { return s.scoped[key.Repo].needs.Skip })
	return nil
}

// lackingFacts returns the optional facts that the server's schema lacks. Any node will do to try the query on.
func (s *survey) lackingFacts(ctx context.Context, repos []*scopedRepo, optional policy.Facts) (policy.Facts, error) {
	var lacking policy.Facts
	for len(repos) > 0 && optional&^lacking != 0 {
		facts := (s.factsOf(repos[0].name()) | optional) &^ lacking
		q := historyQuery([]tracker.Key{repos[0].key()}, facts, 1, false)
		_, err := ask[byIDs[itemNode]](ctx, s.Reader, q)
		if !tracker.Fatal(err) {
			break
		}
		before := lacking
		for _, known := range optionalFacts {
			if transport.LacksField(err, known.field) {
				lacking |= known.fact & optional
			}
		}
		if lacking == before {
			return 0, err
		}
	}
	return lacking, nil
}

// factsOf returns what to read of a repository's items.
func (r *Reader) factsOf(repo string) policy.Facts { return r.facts | r.repoFacts[repo] }

// byFacts is byAccount for reads of items. A fact that one repository asks for must not make another's read fail.
func byFacts[T any](r *Reader, things []T, repo func(T) string) (groups [][]T) {
	for _, ofAccount := range byAccount(r, things, repo) {
		groups = append(groups, groupBy(ofAccount, func(thing T) policy.Facts { return r.factsOf(repo(thing)) })...)
	}
	return groups
}

const largestFile = 1 << 20

// fileFields ask a repository for its own policy file.
// A token that may not read the contents can get a bare null for the file. It does not get the branch.
const fileFields = `file:object(expression:$file) @include(if:$readFile){
		__typename ...on Blob{text byteSize isBinary isTruncated}}
	fileBranch:defaultBranchRef @include(if:$readFile){id} isEmpty @include(if:$readFile)`

// A fileReply keeps a null, which says that there is no file, apart from a field that did not come.
type fileReply struct {
	File       json.RawMessage
	FileBranch nodeID
	IsEmpty    bool
}

// withoutFileFaults drops the faults that concern only the repository's file.
func withoutFileFaults(all faults) faults { return all.Outside("file").Outside("fileBranch") }

// repoFile takes the faults of the repository. One that has no path may be the cause of a null.
func (r fileReply) repoFile(about faults) tracker.RepoFile {
	var file *struct {
		typeName
		Text                  *string
		ByteSize              int
		IsBinary, IsTruncated bool
	}
	err := json.Unmarshal(r.File, &file)
	ofBranch := about.Under("fileBranch")
	about = about.Under("file").UnlessExplained(file != nil)
	switch {
	case err != nil, len(about) > 0, file != nil && file.Typename == "":
		err = about.Explain()
	case file == nil && r.FileBranch.ID == "" && !r.IsEmpty:
		err = cmp.Or[error](ofBranch.Err(), tracker.DeniedFiles)
	case file == nil:
		return tracker.RepoFile{}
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
		return tracker.RepoFile{Exists: true, Text: *file.Text}
	}
	return tracker.RepoFile{Err: err}
}

// readMissingFiles reads the files that no listing has brought.
func (s *survey) readMissingFiles(ctx context.Context, repos []*scopedRepo) error {
	var missing []tracker.Key
	for _, repo := range repos {
		if repo.needs == nil {
			missing = append(missing, repo.key())
		}
	}
	build := func(keys []tracker.Key) query {
		return nodesQuery(keys, `...on Repository{`+fileFields+`}`, s.repoVariables())
	}
	take := func(key tracker.Key, node *fileReply, about faults, err error) {
		file := tracker.RepoFile{Err: cmp.Or(err, about.Explain())}
		if node != nil {
			file = node.repoFile(about)
		}
		s.askNeeds(s.scoped[key.Repo], file)
	}
	for _, keys := range byAccount(s.Reader, missing, repoOfKey) {
		if err := askEach(ctx, s.Reader, s.repoSize, keys, build, take); err != nil {
			return err
		}
	}
	return nil
}
