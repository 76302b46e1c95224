package githubtest

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// A field is one key of a reply's object, with every selection of it merged.
type field struct {
	key, name  string
	args       arguments
	selections ast.SelectionSet
	byType     map[string][]*field // the selections, collected once for each type met
}

// collect flattens the fragments that apply to a type, as GraphQL's CollectFields does.
func (r *Request) collect(set ast.SelectionSet, typename string, fields []*field) []*field {
	for _, selection := range set {
		f, isField := selection.(*ast.Field)
		if !isField {
			if on, inner, directives := r.fragment(selection); r.includes(directives) && fits(typename, on) {
				fields = r.collect(inner, typename, fields)
			}
			continue
		}
		if !r.includes(f.Directives) {
			continue
		}
		if i := slices.IndexFunc(fields, func(known *field) bool { return known.key == f.Alias }); i >= 0 {
			fields[i].selections = slices.Concat(fields[i].selections, f.SelectionSet)
			continue
		}
		fields = append(fields, &field{f.Alias, f.Name, r.arguments(f.Arguments), f.SelectionSet,
			map[string][]*field{}})
	}
	return fields
}

func (r *Request) fragment(selection ast.Selection) (on string, set ast.SelectionSet, directives ast.DirectiveList) {
	switch f := selection.(type) {
	case *ast.InlineFragment:
		return f.TypeCondition, f.SelectionSet, f.Directives
	case *ast.FragmentSpread:
		if named := r.document.Fragments.ForName(f.Name); named != nil {
			return named.TypeCondition, named.SelectionSet, f.Directives
		}
	}
	return "", nil, nil
}

func fits(typename, condition string) bool {
	switch condition {
	case "", "Node", typename:
		return true
	case "Actor":
		return typename == "User" || typename == "Bot"
	}
	return false
}

func (r *Request) includes(directives ast.DirectiveList) bool {
	return !slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		return (r.arguments(d.Arguments)["if"] == true) == (d.Name == "skip")
	})
}

// arguments are a field's, or an input object's, with variables filled in.
type arguments map[string]any

func (r *Request) arguments(list ast.ArgumentList) arguments {
	args := make(arguments, len(list))
	for _, arg := range list {
		args[arg.Name], _ = arg.Value.Value(r.Variables) // only a number out of range fails, and is then null
	}
	return args
}

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a arguments) number(name string) int {
	switch n := a[name].(type) {
	case int64: // written in the query
		return int(n)
	case float64: // from a variable
		return int(n)
	}
	return 0
}

func (a arguments) object(name string) arguments {
	inner, _ := a[name].(map[string]any)
	return inner
}

// list takes a lone value for a list of one, as GraphQL does.
func (a arguments) list(name string) (texts []string) {
	if text, lone := a[name].(string); lone {
		return []string{text}
	}
	values, _ := a[name].([]any)
	for _, value := range values {
		text, _ := value.(string)
		texts = append(texts, text)
	}
	return texts
}

// admits reports whether a filter is absent, or holds the value.
func (a arguments) admits(filter, value string) bool {
	if values, isList := a[filter].([]any); isList {
		return slices.ContainsFunc(values, func(v any) bool { return v == value })
	}
	return a[filter] == nil || a[filter] == value
}
