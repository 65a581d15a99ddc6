package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

// needs holds the least role for each RPC and route, by name. What is not here needs admin.
var needs = map[string]role{
	"Studio": anyone, "Healthz": anyone, "Readyz": anyone, "Check": anyone, "Watch": anyone, "List": anyone,
	"GetManifest": visitor, "Download": visitor, "CheckLoadout": visitor,
	"GetJob": reader, "ListJobs": reader, "WatchJob": reader, "ListAssets": reader, "ListRevisions": reader,
	"PlanReexport": reader, "GetBatch": reader, "ListBatches": reader, "ListBatchItems": reader,
	"RenderViews": reader, "GetService": reader, "ResolveRecipe": reader, "RetryJob": writer,
	"Metrics": reader, "ServerReflectionInfo": reader,
	"Upload": writer, "Validate": writer, "CancelJob": writer, "Rollback": writer, "TagAsset": writer,
	"ReadRecipe": reader, "LookUpAssets": reader,
	"StartReexport": writer, "CancelBatch": writer, "ResumeBatch": writer,
}

// A caller is who sent a request. refusal, if set, denies it everything.
type caller struct {
	holder
	refusal error
}

type callerKey struct{}

func withCaller(ctx context.Context, c caller) context.Context {
	ctx = catalog.WithCaller(ctx, catalog.Caller{Name: c.name, Scope: c.scope, Capped: c.role == writer})
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// identify finds a request's role. Without tokens that is admin, so it keeps the pages of other
// sites from driving the service, directly or through a name of their own that resolves to it.
func (s *service) identify(r *http.Request) caller {
	if s.Tokens == nil {
		switch origin := r.Header.Get("Origin"); {
		case !s.answersTo(strings.ToLower((&url.URL{Host: r.Host}).Hostname())):
			const foreign = "the host %.200q could be another site's: use the address, or serve with --tokens or --allow-host"
			return caller{refusal: status.Errorf(codes.PermissionDenied, foreign, r.Host)}
		case crossOrigin.Check(r) != nil && !slices.Contains(s.Origins, origin):
			const crossSite = "a page of another site may not change this service: name it in --cors-origin"
			return caller{refusal: status.Error(codes.PermissionDenied, crossSite)}
		}
		return caller{holder: holder{role: admin}}
	}
	var c caller
	if header := r.Header.Get("Authorization"); header != "" {
		scheme, secret, _ := strings.Cut(header, " ")
		c.holder = s.Tokens.Get().holderOf(strings.TrimSpace(secret))
		if c.role == anyone || !strings.EqualFold(scheme, "Bearer") {
			const unknown = "the token is not one of this service's: check it for a typing slip"
			return caller{refusal: status.Error(codes.Unauthenticated, unknown)}
		}
	} else if s.PublicRead {
		c.role = visitor
	}
	return c
}

// answersTo reports whether a host is one that no other site can point here: an address, a name with no domain, or a listed one.
func (s *service) answersTo(host string) bool {
	return !strings.Contains(host, ".") || net.ParseIP(host) != nil ||
		slices.ContainsFunc(s.Hosts, func(listed string) bool { return listed == "*" || strings.EqualFold(listed, host) })
}

var crossOrigin = func() *http.CrossOriginProtection {
	guard := http.NewCrossOriginProtection()
	guard.AddInsecureBypassPattern(loadoutRoute) // It only reads manifests.
	return guard
}()

func authorise(ctx context.Context, call string) error {
	least, listed := needs[call]
	if !listed {
		least = admin
	}
	switch c := callerOf(ctx); {
	case c.refusal != nil:
		return c.refusal
	case c.role >= least:
		return authoriseScope(ctx, call)
	case c.role < reader:
		const tokenless = "this needs a token with the %s role: send it as a bearer token, or with --token"
		return status.Errorf(codes.Unauthenticated, tokenless, least)
	default:
		return status.Errorf(codes.PermissionDenied, "this needs the %s role, and the token has the %s role", least, c.role)
	}
}

// authoriseBatch lets a writer stop or resume only a batch that a writer of its name has started.
func authoriseBatch(ctx context.Context, batch *catalog.Batch) error {
	c := callerOf(ctx)
	if c.role == admin || batch != nil && batch.WithinCeilings && batch.CreatedBy == c.name {
		return nil
	}
	const others = "the re-export is an admin's or another name's, so this needs the %s role, and the token has the %s role"
	return status.Errorf(codes.PermissionDenied, others, admin, c.role)
}

// authoriseJob keeps the jobs of a batch to those who may stop the batch itself.
func (s *service) authoriseJob(ctx context.Context, job *catalog.Job) error {
	if job.Batch == "" {
		return nil
	}
	batch, err := s.ownBatch(ctx, job.Batch)
	if errors.Is(err, catalog.ErrUnavailable) {
		return err
	}
	return authoriseBatch(ctx, batch)
}

// IsLoopback reports whether a host, without its port, is sure to mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
