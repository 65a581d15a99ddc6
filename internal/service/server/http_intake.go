package server

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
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
		header := &voxkilnv1.SourceHeader{
			Asset:          r.PathValue("id"),
			Filename:       query.Get("filename"),
			Tags:           query["tag"],
			IdempotencyKey: r.Header.Get("Idempotency-Key"),
		}
		header.Unbaked, err = strconv.ParseBool(cmp.Or(query.Get("unbaked"), "false"))
		if err != nil {
			return invalid("unbaked is %.64q: give true or false", query.Get("unbaked"))
		}
		settings := map[string]string{}
		for name, values := range query {
			if name != "filename" && name != "tag" && name != "unbaked" {
				if len(values) > 1 {
					return invalid("%.64q is given twice: keep one", name)
				}
				settings[name] = values[0]
			}
		}
		recipe, err := recipe.Override(nil, settings)
		if err != nil {
			return err
		}
		fill := func() (*spool, error) { return s.spoolForm(r, header, recipe, settings) }
		if !strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") {
			if err := s.checkSize(r.ContentLength); err != nil {
				return err
			}
			header.Recipe = recipe
			fill = func() (*spool, error) { return s.spool(r.Body) }
		}
		job, err := s.receive(r.Context(), kind, header, fill)
		if err != nil {
			return err
		}
		w.Header().Set("Location", "/v1/jobs/"+job.Id)
		return writeMessage(w, http.StatusAccepted, job)
	}
}

// spoolForm reads the parts "source" and "recipe", in either order. The query's settings override the recipe's.
func (s *service) spoolForm(
	r *http.Request, header *voxkilnv1.SourceHeader, recipe *voxkilnv1.Recipe, settings map[string]string,
) (_ *spool, failure error) {
	header.Recipe = recipe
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
			err = invalid(`the form has no model: send it as the part "source"`)
		case err != nil:
			err = invalid("the form is malformed: %v", err)
		case part.FormName() == "recipe" && !hasRecipe:
			hasRecipe = true
			header.Recipe, err = readRecipe(part, settings)
		case source == nil && (part.FormName() == "source" || part.FileName() != ""):
			header.Filename = cmp.Or(header.Filename, part.FileName())
			source, err = s.spool(part)
		default:
			err = invalid(`the form has an extra part %.64q: send one "source", and at most one "recipe"`, part.FormName())
		}
		if err != nil {
			return nil, err
		}
	}
}

func readRecipe(part *multipart.Part, settings map[string]string) (*voxkilnv1.Recipe, error) {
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
	return recipe.Override(base, settings)
}
