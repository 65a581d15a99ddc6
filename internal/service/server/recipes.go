package server

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) ReadRecipe(_ context.Context, request *voxkilnv1.ReadRecipeRequest) (_ *voxkilnv1.ReadRecipeResponse, err error) {
	size := len(request.GetText())
	for _, text := range request.Rules {
		size += len(text)
	}
	if size > longestRecipe {
		return nil, invalid("the recipe is over %d bytes: check that it is the right file", longestRecipe)
	}
	given := &voxkilnv1.Recipe{}
	if request.Text != nil {
		given, err = recipe.Parse([]byte(*request.Text))
		if err != nil {
			return nil, err
		}
	}
	return &voxkilnv1.ReadRecipeResponse{Recipe: given}, addRules(given, request.Rules)
}

// addRules adds to a recipe the rules that are written as for --rule.
func addRules(given *voxkilnv1.Recipe, texts []string) error {
	for _, text := range texts {
		rule, err := recipe.ParseRule(text)
		if err != nil {
			return invalid("the rule %.200q: %v", text, err)
		}
		given.Rules = append(given.Rules, rule)
	}
	return nil
}
