package server

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	loadoutRoute = "POST /v1/loadouts:check"
	// loadoutReads is how many manifests one check reads at once.
	loadoutReads = 16
)

func (s *service) CheckLoadout(ctx context.Context, request *voxkilnv1.CheckLoadoutRequest) (*voxkilnv1.CheckLoadoutResponse, error) {
	budget, err := s.Profiles.Get().LoadoutBudget(request.Profile)
	if err != nil {
		return nil, err
	}
	proto.Merge(budget, request.Budget)
	parser, err := parserOf(request)
	if err != nil {
		return nil, err
	}
	request = &voxkilnv1.CheckLoadoutRequest{Items: request.Items, Budget: budget, Parser: parser, AllLevels: request.AllLevels}
	if err := request.Check(); err != nil {
		return nil, invalid("%v", err)
	}
	manifests, err := s.publishedManifests(ctx, request.Items)
	if err != nil {
		return nil, err
	}
	return voxkilnv1.PlanLoadout(request, manifests, nil)
}

// parserOf returns the parser that a request gives, or that of the engine which it names.
func parserOf(request *voxkilnv1.CheckLoadoutRequest) (*voxkilnv1.Parser, error) {
	if request.Engine == nil {
		return request.Parser, nil
	}
	if request.Parser != nil {
		return nil, invalid("the request has both an engine and a parser: give one of them")
	}
	engine, known := recipe.EngineNamed(request.GetEngine())
	if !known {
		return nil, invalid("engine is %.64q: %s", request.GetEngine(), spelling.Suggest(request.GetEngine(), recipe.EnginesThatLoad()))
	}
	return &voxkilnv1.Parser{Extensions: engine.Extensions}, nil
}

// publishedManifests leaves out the assets that are not published, or are not the caller's.
func (s *service) publishedManifests(ctx context.Context, items []*voxkilnv1.LoadoutItem) (map[string]*voxkilnv1.Manifest, error) {
	var mu sync.Mutex
	manifests := map[string]*voxkilnv1.Manifest{}
	asked := map[string]bool{}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(loadoutReads)
	for _, item := range items {
		if asked[item.Asset] || !scopeOf(ctx).Has(item.Asset) {
			continue
		}
		asked[item.Asset] = true
		reads.Go(func() error {
			current, err := s.Catalog.Current(ctx, item.Asset)
			if errors.Is(err, catalog.ErrNotFound) {
				return nil
			} else if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			manifests[item.Asset] = current.Manifest
			return nil
		})
	}
	return manifests, reads.Wait()
}
