package server

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const longestRecipe = 1 << 20

// intake takes a source as a raw body, or as a form that may also hold a recipe.
func (s *service) intake(kind string) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return invalid("the query is malformed (%v): percent-encode its values", err)
		}
		header, err := headerInQuery(r, kind, query)
		if err != nil {
			return err
		}
		fill := func() (*spool, error) { return s.spoolForm(r, header, query) }
		if !strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") {
			if err := s.checkSize(r.ContentLength); err != nil {
				return err
			}
			fill = func() (*spool, error) { return s.spoolSource(r.Context(), header, r.Body) }
		}
		job, err := s.receive(r.Context(), kind, header, fill)
		if err != nil {
			return err
		}
		w.Header().Set("Location", "/v1/jobs/"+job.Id)
		return writeMessage(w, http.StatusAccepted, job)
	}
}

func headerInQuery(r *http.Request, kind string, query url.Values) (_ *voxkilnv1.SourceHeader, err error) {
	header := &voxkilnv1.SourceHeader{
		Asset:          r.PathValue("id"),
		Filename:       query.Get("filename"),
		Tags:           query["tag"],
		Sha256:         query.Get("sha256"),
		StoredSource:   query.Get("stored"),
		IdempotencyKey: r.Header.Get("Idempotency-Key"),
	}
	header.Unbaked, err = querySwitch(query, "unbaked")
	if err != nil {
		return nil, err
	}
	header.Reset_, err = querySwitch(query, "reset")
	if err != nil {
		return nil, err
	}
	header.ExpectedRevision, err = queryRevision(query, "expect-revision")
	if err != nil {
		return nil, err
	}
	header.Recipe, err = withQuery(nil, query)
	if err != nil && kind != voxkilnv1.JobValidate && !header.Reset_ {
		return nil, recipe.WhenInheriting(err)
	} else if err != nil {
		return nil, err
	}
	return header, nil
}

func querySwitch(query url.Values, name string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(query.Get(name), "false"))
	if err != nil {
		return false, invalid("%s is %.64q: give true or false", name, query.Get(name))
	}
	return on, nil
}

func queryRevision(query url.Values, name string) (*uint32, error) {
	if !query.Has(name) {
		return nil, nil
	}
	text := strings.Join(query[name], ",")
	number, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return nil, invalid("%s is %.64q: give one revision's number, or 0 for an asset that has none", name, text)
	}
	return new(uint32(number)), nil
}

// notSettings are the parameters of an upload's query that are not laid over its recipe.
var notSettings = []string{"filename", "sha256", "stored", "tag", "unbaked", "reset", "expect-revision", "rule", "block-colour"}

// withQuery returns base, which may be nil, with a query's settings over it and its rules and block colours added.
func withQuery(base *voxkilnv1.Recipe, query url.Values) (*voxkilnv1.Recipe, error) {
	settings := map[string]string{}
	for name, values := range query {
		switch {
		case slices.Contains(notSettings, name):
		case len(values) > 1:
			return nil, invalid("%.64q is given twice: keep one", name)
		default:
			settings[name] = values[0]
		}
	}
	given, err := recipe.Override(base, settings)
	if err != nil {
		return nil, err
	}
	if err := addRules(given, query["rule"]); err != nil {
		return nil, err
	}
	for _, text := range query["block-colour"] {
		block, err := recipe.ParseBlockColour(text)
		if err != nil {
			return nil, invalid("the block colour %.200q: %v", text, err)
		}
		given.BlockColours = append(given.BlockColours, block)
	}
	return given, nil
}

// spoolForm reads the parts "source" and "recipe", in either order. The query's settings override the recipe's.
func (s *service) spoolForm(r *http.Request, header *voxkilnv1.SourceHeader, query url.Values) (_ *spool, failure error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, invalid("the form is malformed: %v", err)
	}
	var source *spool
	defer func() {
		if source != nil && failure != nil {
			source.discard()
		}
	}()
	for hasRecipe := false; ; {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && errors.Unwrap(err) == nil: // A wrapped one is a form that was cut short.
			if source != nil {
				return source, nil
			}
			if header.StoredSource != "" {
				return s.spoolSource(r.Context(), header, http.NoBody)
			}
			err = invalid(`the form has no model: send it as the part "source"`)
		case err != nil:
			err = invalid("the form is malformed: %v", err)
		case part.FormName() == "recipe" && !hasRecipe:
			hasRecipe = true
			header.Recipe, err = readRecipe(part, query)
		case source == nil && (part.FormName() == "source" || part.FileName() != ""):
			header.Filename = cmp.Or(header.Filename, part.FileName())
			source, err = s.spoolSource(r.Context(), header, part)
		default:
			err = invalid(`the form has an extra part %.64q: send one "source", and at most one "recipe"`, part.FormName())
		}
		if err != nil {
			return nil, err
		}
	}
}

func readRecipe(part io.Reader, query url.Values) (*voxkilnv1.Recipe, error) {
	text, err := io.ReadAll(io.LimitReader(part, longestRecipe+1))
	if err != nil {
		return nil, invalid("the form is malformed: %v", err)
	}
	if len(text) > longestRecipe {
		return nil, invalid("the recipe is over %d bytes: check that the parts are not swapped", longestRecipe)
	}
	base, err := recipe.Parse(text)
	if err != nil {
		return nil, err
	}
	return withQuery(base, query)
}
