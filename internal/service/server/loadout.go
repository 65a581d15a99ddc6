package server

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	loadoutRoute = "POST /v1/loadouts:check"
	// loadoutReads is how many manifests one check reads at once.
	loadoutReads = 16
)

func (s *service) CheckLoadout(ctx context.Context, request *voxkilnv1.CheckLoadoutRequest) (*voxkilnv1.CheckLoadoutResponse, error) {
	budget, err := s.profileBudget(request.Profile)
	if err != nil {
		return nil, err
	}
	proto.Merge(budget, request.Budget)
	request = &voxkilnv1.CheckLoadoutRequest{Items: request.Items, Budget: budget}
	if err := request.Check(); err != nil {
		return nil, invalid("%v", err)
	}
	manifests, err := s.publishedManifests(ctx, request.Items)
	if err != nil {
		return nil, err
	}
	return voxkilnv1.PlanLoadout(request, manifests, nil)
}

// profileBudget holds each asset to what a profile lets a bake produce. A recipe has no
// totals, so a profile whose files are as small as mobile's gets mobile's, and any other the default ones.
func (s *service) profileBudget(profile *string) (*voxkilnv1.LoadoutBudget, error) {
	const mobileBytes = 2e6
	r, err := s.Profiles.Resolve(&voxkilnv1.Recipe{Profile: profile})
	if err != nil {
		return nil, err
	}
	b := &voxkilnv1.LoadoutBudget{
		AssetBytes: new(float64(r.GetMaxBytes())), AssetGpuBytes: new(r.GetMaxGpuBytes()), AssetTriangles: new(float64(r.GetMaxFaces())),
	}
	if r.GetProfile() == "mobile" || r.GetMaxBytes() <= mobileBytes {
		b.TotalBytes, b.TotalGpuBytes, b.TotalTriangles = new(24e6), new(128e6), new(250e3)
	}
	return b, nil
}

// publishedManifests leaves out the assets that are not published.
func (s *service) publishedManifests(ctx context.Context, items []*voxkilnv1.LoadoutItem) (map[string]*voxkilnv1.Manifest, error) {
	var mu sync.Mutex
	manifests, asked := map[string]*voxkilnv1.Manifest{}, map[string]bool{}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(loadoutReads)
	for _, item := range items {
		if asked[item.Asset] {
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
