package server

import (
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func checkID(id string) error {
	if err := voxkilnv1.CheckAssetID(id); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func checkPrefix(prefix string) error {
	if prefix == "" {
		return nil
	}
	return checkID(prefix)
}

type pagedRequest interface {
	GetPageSize() uint32
	GetPageToken() string
}

func pageOf(request pagedRequest) catalog.Page {
	return catalog.Page{Size: int(request.GetPageSize()), Token: request.GetPageToken()}
}

// lenientPage is pageOf for a listing that goes on past unreadable records, and adds them to problems.
func (s *service) lenientPage(request pagedRequest, problems *[]*voxkilnv1.Problem) catalog.Page {
	page := pageOf(request)
	page.Unreadable = func(err *catalog.UnreadableError) {
		s.Logger.Warn("a listing passed over a record", "error", err)
		*problems = append(*problems, err.Problem())
	}
	return page
}
