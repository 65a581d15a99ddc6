package e2e_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func teamsFile(t *testing.T) string {
	lines := []string{
		"admin " + tokenOf("root"),
		"admin " + tokenOf("crimson") + " name=crimson prefix=crimson/ prefix=zinc/",
		"admin " + tokenOf("violet") + " name=violet prefix=violet/",
		"write " + tokenOf("ann") + " name=ann prefix=crimson/",
		"write " + tokenOf("bob") + " name=bob prefix=crimson/",
	}
	return writeFile(t, "tokens.txt", []byte(strings.Join(lines, "\n")))
}

// A try is one request, as a route and as the RPC's JSON, which is also the body of a POST. It names things by words in capitals.
type try struct{ route, request string }

const tryUpload = `{"header": {"asset": "ASSET", "unbaked": true}}`

// tries has the ways in which each RPC could reach another team's things.
var tries = map[string][]try{
	"Upload": {
		{"POST /v1/uploads?id=ASSET", tryUpload},
		{"HEAD /v1/uploads/PARTS", tryUpload},
		{"PATCH /v1/uploads/PARTS", tryUpload},
		{"DELETE /v1/uploads/PARTS", tryUpload},
		{"PUT /v1/assets/ASSET/source?unbaked=true", tryUpload},
	},
	"Validate":  {{"POST /v1/validations", tryUpload}},
	"GetJob":    forEachJob("GET /v1/jobs/%s"),
	"WatchJob":  forEachJob("GET /v1/jobs/%s/events"),
	"CancelJob": forEachJob("POST /v1/jobs/%s/cancel"),
	"RetryJob":  forEachJob("POST /v1/jobs/%s/retry"),
	"ListJobs": {
		{"GET /v1/jobs", `{}`},
		{"GET /v1/jobs?kind=views", `{"kind": "views"}`},
		{"GET /v1/jobs?asset=ASSET", `{"asset": "ASSET"}`},
	},
	"GetManifest": {{"GET /v1/assets/ASSET/manifest", `{"asset": "ASSET"}`}, {"GET /v1/assets/-/manifest?id=ASSET", `{"asset": "ASSET"}`}},
	"ListAssets": {
		{"GET /v1/assets", `{}`},
		{"GET /v1/assets?prefix=ASSET", `{"prefix": "ASSET"}`},
		{"GET /v1/assets?query=ASSET", `{"query": "ASSET"}`},
		{"GET /v1/assets?query=ASSET&sort=size&countTags=9", `{"query": "ASSET", "sort": "size", "countTags": 9}`},
		{"GET /v1/assets?prefix=ASSET&deleted=true", `{"prefix": "ASSET", "deleted": true}`},
	},
	"Download": {
		{"GET /v1/artifacts/MODEL", `{"sha256": "MODEL"}`},
		{"GET /v1/artifacts/FORMER", `{"sha256": "FORMER"}`},
		{"GET /v1/artifacts/PICTURE", `{"sha256": "PICTURE"}`},
		{"HEAD /v1/artifacts/MODEL", `{"sha256": "MODEL", "offset": 1}`},
		{"GET /v1/artifacts/MODEL?redirect=true", `{"sha256": "MODEL"}`},
	},
	"CheckLoadout":  {{"POST /v1/loadouts:check", `{"items": [{"asset": "ASSET"}]}`}},
	"RenderViews":   {{"POST /v1/assets/ASSET/views", `{"asset": "ASSET"}`}},
	"GetService":    {{"GET /v1/service", `{}`}},
	"ResolveRecipe": {{"POST /v1/recipes:resolve", `{"recipe": {"faces": 100}}`}},
	"ReadRecipe":    {{"POST /v1/recipes:read", `{"text": "faces: 10"}`}},
	"LookUpAssets":  {{"POST /v1/assets:lookUp", `{"assets": ["ASSET"]}`}},
	"ListRevisions": {{"GET /v1/assets/ASSET/revisions", `{"asset": "ASSET"}`}},
	"Rollback":      {{"POST /v1/assets/ASSET/rollback", `{"asset": "ASSET"}`}},
	"TagAsset":      {{"POST /v1/assets/ASSET/tags", `{"asset": "ASSET", "add": ["mine"]}`}},
	"DeleteAsset":   {{"DELETE /v1/assets/ASSET", `{"asset": "ASSET"}`}},
	"PlanReexport": {
		{"POST /v1/batches:plan", `{"reexport": {"all": true}}`},
		{"POST /v1/batches:plan", `{"reexport": {"assets": ["ASSET"]}}`},
	},
	"StartReexport": {
		{"POST /v1/batches", `{"reexport": {"prefix": "ASSET", "tags": ["none"]}}`},
		{"POST /v1/batches", `{"reexport": {"assets": ["ASSET"], "tags": ["none"]}}`},
	},
	"GetBatch":       {{"GET /v1/batches/BATCH", `{"id": "BATCH"}`}},
	"ListBatches":    {{"GET /v1/batches", `{}`}},
	"ListBatchItems": {{"GET /v1/batches/BATCH/items", `{"id": "BATCH"}`}},
	"CancelBatch":    {{"POST /v1/batches/BATCH/cancel", `{"id": "BATCH"}`}},
	"ResumeBatch":    {{"POST /v1/batches/BATCH/resume", `{"id": "BATCH"}`}},
	"CollectGarbage": {{"POST /v1/store:collect", `{"dryRun": true}`}},
	"Verify":         {{"POST /v1/store:verify", `{"prefix": "ASSET"}`}},
}

func forEachJob(route string) (all []try) {
	for _, job := range []string{"IMPORT", "BAKE", "CHECK", "DRAWING"} {
		all = append(all, try{fmt.Sprintf(route, job), fmt.Sprintf(`{"id": %q}`, job)})
	}
	return all
}

// things are a team's ids and hashes, by their words.
type things map[string]string

func (th things) fill(text string, escape func(string) string) string {
	for word, value := range th {
		text = strings.ReplaceAll(text, word, escape(value))
	}
	return text
}

// hide is the inverse of fill.
func (th things) hide(text string) string {
	for word, value := range th {
		text = strings.ReplaceAll(text, value, word)
	}
	return text
}

// A team calls with one token.
type team struct {
	*client.Client
	t             *testing.T
	name, address string
	conn          *grpc.ClientConn
	things        things
}

func newTeam(t *testing.T, address, name string) *team {
	conn := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { conn.Close() })
	return &team{Client: dial(t, address, client.WithToken(tokenOf(name))), t: t, name: name, address: address, conn: conn}
}

// publish imports a source, with an idempotency key that every team uses.
func (tm *team) publish(asset string, source []byte, key string) *voxkilnv1.Job {
	header := &voxkilnv1.SourceHeader{Asset: asset, Unbaked: true, IdempotencyKey: key}
	return tm.await(tm.Upload(tm.t.Context(), header, bytes.NewReader(source), nil))
}

func (tm *team) await(job *voxkilnv1.Job, err error) *voxkilnv1.Job {
	job = must(tm.Wait(tm.t.Context(), must(job, err).Id))
	if job.State != voxkilnv1.StateSucceeded || job.CreatedBy != tm.name {
		tm.t.Fatalf("a job of %s ended as %v", tm.name, job)
	}
	return job
}

func (tm *team) awaitBatch(batch *voxkilnv1.Batch, err error) *voxkilnv1.Batch {
	for later, err := range tm.WatchBatch(tm.t.Context(), must(batch, err).Id) {
		batch = must(later, err)
	}
	return batch
}

func (tm *team) authorised() (pairs []string) {
	return []string{"Authorization", "Bearer " + tokenOf(tm.name)}
}

// settleIn gives a team one of each kind of thing.
func (tm *team) settleIn(triangles int) {
	ctx := metadata.AppendToOutgoingContext(tm.t.Context(), tm.authorised()...)
	service := voxkilnv1.NewAssetServiceClient(tm.conn)
	asset := tm.name + "/chair"
	imported := tm.publish(asset, model(triangles), "first")
	recipe := &voxkilnv1.Recipe{Outputs: []string{"voxels"}, Resolution: new(uint32(8))}
	start := &voxkilnv1.StartReexportRequest{Reexport: &voxkilnv1.Reexport{All: true, Recipe: recipe}, IdempotencyKey: "first"}
	batch := tm.awaitBatch(must(service.StartReexport(ctx, start)).Batch, nil)
	if batch.Total != 1 || batch.Succeeded != 1 || batch.CreatedBy != tm.name {
		tm.t.Fatalf("the re-export of all that %s has ended as %v", tm.name, batch)
	}
	drawing := tm.await(must(service.RenderViews(ctx, &voxkilnv1.RenderViewsRequest{Asset: asset})).Job, nil)
	_, begun := call(tm.t, 201, "POST "+tm.address+"/v1/uploads?id="+asset, nil, append(tm.authorised(), tusHeaders...)...)
	tm.things = things{
		"PARTS":   strings.TrimPrefix(begun.Get("Location"), "uploads/"),
		"ASSET":   asset,
		"IMPORT":  imported.Id,
		"BAKE":    must(service.ListBatchItems(ctx, &voxkilnv1.ListBatchItemsRequest{Id: batch.Id})).Items[0].Job,
		"CHECK":   tm.await(tm.Validate(tm.t.Context(), &voxkilnv1.SourceHeader{}, bytes.NewReader(model(triangles)), nil)).Id,
		"DRAWING": drawing.Id,
		"BATCH":   batch.Id,
		"MODEL":   must(tm.Manifest(tm.t.Context(), asset)).Artifacts[0].Sha256,
		"FORMER":  imported.Manifest.Artifacts[0].Sha256,
		"PICTURE": drawing.Views[0].Sha256,
	}
}

// overRPC returns a call's code and all that it answered.
func (tm *team) overRPC(method protoreflect.MethodDescriptor, try try, th things) string {
	ctx := metadata.AppendToOutgoingContext(tm.t.Context(), tm.authorised()...)
	request := dynamicpb.NewMessage(method.Input())
	_ = must(0, protojson.Unmarshal([]byte(th.fill(try.request, strings.Clone)), request))
	both := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	stream := must(tm.conn.NewStream(ctx, both, "/voxkiln.v1.AssetService/"+string(method.Name())))
	_ = stream.SendMsg(request) // The answer says what went wrong.
	_ = stream.CloseSend()
	for answer := ""; ; {
		response := dynamicpb.NewMessage(method.Output())
		if err := stream.RecvMsg(response); err == io.EOF { //nolint:errorlint // gRPC never wraps it.
			return "OK " + answer
		} else if err != nil {
			return fmt.Sprint(status.Code(err), " ", err)
		}
		answer += string(must(voxkilnv1.EncodeJSON(response)))
	}
}

// tusHeaders suit every request about an upload of nine bytes that has none yet.
var tusHeaders = []string{
	"Tus-Resumable", "1.0.0", "Upload-Length", "9", "Upload-Offset", "0", "Content-Type", "application/offset+octet-stream",
}

// overHTTP is like overRPC, and has the headers too. It asks for an artifact as a cache that has it would.
func (tm *team) overHTTP(_ protoreflect.MethodDescriptor, try try, th things) string {
	method, path, _ := strings.Cut(th.fill(try.route, url.QueryEscape), " ")
	var body io.Reader
	isTus := strings.HasPrefix(path, "/v1/uploads")
	if method == http.MethodPost && !isTus {
		body = strings.NewReader(th.fill(try.request, strings.Clone))
	}
	request := must(http.NewRequestWithContext(tm.t.Context(), method, "http://"+tm.address+path, body))
	request.Header.Set("Authorization", "Bearer "+tokenOf(tm.name))
	request.Header.Set("If-None-Match", `"`+th["MODEL"]+`"`)
	if isTus {
		for pair := range slices.Chunk(tusHeaders, 2) {
			request.Header.Set(pair[0], pair[1])
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		tm.t.Fatal(err)
	}
	defer response.Body.Close()
	response.Header.Del("Date")
	if caching := response.Header.Get("Cache-Control"); caching != "no-store" && !strings.HasPrefix(caching, "private") {
		tm.t.Errorf("a shared cache may keep the answer to %s: %q", try.route, caching)
	}
	code := map[int]codes.Code{401: codes.Unauthenticated, 403: codes.PermissionDenied, 404: codes.NotFound}[response.StatusCode]
	return fmt.Sprintln(code, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body))))
}

// everything returns all that a token can list.
func (tm *team) everything() (all string) {
	for _, path := range []string{"assets", "batches", "jobs?kind=bake", "jobs?kind=import", "jobs?kind=views"} {
		text, _ := call(tm.t, 200, "GET "+tm.address+"/v1/"+path, nil, tm.authorised()...)
		all += text
	}
	return all
}

// eachTry makes every try of every RPC in the service's descriptor, by both protocols.
func (tm *team) eachTry(check func(rpc string, try try, ask func(things) string)) {
	methods := voxkilnv1.File_voxkiln_v1_service_proto.Services().Get(0).Methods()
	for i := range methods.Len() {
		method := methods.Get(i)
		rpc := string(method.Name())
		if len(tries[rpc]) == 0 {
			tm.t.Errorf("nothing shows that %s keeps to a token's prefixes: add it to tries", rpc)
		}
		for _, try := range tries[rpc] {
			check(rpc, try, func(th things) string { return tm.overRPC(method, try, th) })
			check(rpc, try, func(th things) string { return tm.overHTTP(method, try, th) })
		}
	}
}

// triesOthers checks that a team's every call is answered alike for another's things, and for things that never were.
func (tm *team) triesOthers(other *team) {
	absent := things{}
	for word, value := range other.things {
		absent[word] = value[:len(value)-8] + fmt.Sprintf("%x", word+"....")[:8]
	}
	before := other.everything()
	tm.eachTry(func(rpc string, try try, ask func(things) string) {
		answer := ask(other.things)
		for word, value := range other.things {
			if !strings.Contains(try.request, word) && strings.Contains(answer, value) {
				tm.t.Errorf("%s tells %s of the %s of %s: %s", try.route, tm.name, word, other.name, answer)
			}
		}
		if rpc == "Validate" || try.request == `{}` { // Their answers change from call to call.
			return
		}
		if got, want := other.things.hide(answer), absent.hide(ask(absent)); got != want {
			tm.t.Errorf("%s answers %s, for what is another's:\n%s\nand for what is no one's:\n%s", try.route, tm.name, got, want)
		}
	})
	if after := other.everything(); after != before {
		tm.t.Errorf("%s has changed what %s has, from\n%s\nto\n%s", tm.name, other.name, before, after)
	}
}

// triesOwn checks that the same calls reach a team's own things, but for those that are about the whole store.
func (tm *team) triesOwn() {
	tm.eachTry(func(rpc string, try try, ask func(things) string) {
		th := tm.things
		if rpc == "DeleteAsset" {
			th = things{"ASSET": tm.publish(tm.name+"/spare", model(200), "").Asset}
		}
		answer := ask(th)
		code, _, _ := strings.Cut(answer, " ")
		allowed := []string{"OK", "InvalidArgument"}
		if rpc == "CollectGarbage" || rpc == "Verify" {
			allowed = []string{"PermissionDenied"}
		}
		if !slices.Contains(allowed, code) || strings.Contains(answer, "queuePosition") {
			tm.t.Errorf("%s answers %s, for its own: %.500s", try.route, tm.name, answer)
		}
	})
}

func TestTwoTeamsTryEveryCall(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, address string) {
		crimson, violet := newTeam(t, address, "crimson"), newTeam(t, address, "violet")
		violet.settleIn(100)
		crimson.settleIn(200)

		// Violet's jobs are older, and must not show as a further page.
		for _, path := range []string{"jobs?pageSize=3", "batches?pageSize=1", "assets?pageSize=1"} {
			text, _ := call(t, 200, "GET "+address+"/v1/"+path, nil, crimson.authorised()...)
			contains(t, text, `"nextPageToken":""`, "crimson")
		}
		call(t, 403, "GET "+address+"/metrics", nil, crimson.authorised()...)
		crimson.triesOthers(violet)
		violet.triesOthers(crimson)

		if crimson.publish("zinc/copy", model(100), "").Reused {
			t.Error("a result is reused from another team")
		}
		if !crimson.publish("zinc/copy", model(100), "").Reused {
			t.Error("a team's own result is not reused")
		}
		var ids []string
		for m, err := range crimson.Assets(t.Context(), &voxkilnv1.ListAssetsRequest{PageSize: 1}) {
			ids = append(ids, must(m, err).Asset)
		}
		if !slices.Equal(ids, []string{"crimson/chair", "zinc/copy"}) {
			t.Errorf("a team with two prefixes lists %q", ids)
		}
		crimson.triesOwn()
	}, "--tokens", teamsFile(t), "--artifact-base", "http://127.0.0.1/cdn")
}

func TestWritersReexportWithinTheCeilingsAndAreNamed(t *testing.T) {
	t.Parallel()
	began := time.Now().Add(-time.Second)
	front := serve(t, nil, "--data", t.TempDir(), "--tokens", teamsFile(t))
	ctx := t.Context()
	root, ann, bob := newTeam(t, front.Announced, "root"), newTeam(t, front.Announced, "ann"), newTeam(t, front.Announced, "bob")
	root.name = ""
	bob.publish("crimson/chair", model(200), "")
	lavish := &voxkilnv1.SourceHeader{Asset: "crimson/throne", Unbaked: true, Recipe: &voxkilnv1.Recipe{Faces: new(uint32(60001))}}
	root.await(root.Upload(ctx, lavish, bytes.NewReader(model(200)), nil))

	small := &voxkilnv1.Recipe{Outputs: []string{"voxels"}, Resolution: new(uint32(8))}
	batch := ann.awaitBatch(ann.Reexport(ctx, &voxkilnv1.Reexport{All: true, Recipe: small}))
	if batch.Succeeded != 1 || batch.Failed != 1 || must(ann.Manifest(ctx, "crimson/throne")).Revision != 1 {
		t.Errorf("a writer's re-export of an asset within its profile and one over it ended as %v", batch)
	}
	over := &voxkilnv1.Recipe{Profile: new("game"), Faces: new(uint32(60001))}
	if _, err := ann.Reexport(ctx, &voxkilnv1.Reexport{All: true, Recipe: over}); status.Code(err) != codes.PermissionDenied {
		t.Errorf("a writer's re-export over its profile gives %v", err)
	}
	call(t, 403, "POST "+front.Announced+"/v1/batches/"+batch.Id+"/cancel", nil, bob.authorised()...)
	call(t, 200, "POST "+front.Announced+"/v1/batches/"+batch.Id+"/cancel", nil, ann.authorised()...)

	must(bob.Rollback(ctx, &voxkilnv1.RollbackRequest{Asset: "crimson/chair"}))
	var names []string
	for r, err := range ann.History(ctx, "crimson/chair") {
		if at := must(r, err).Publication.PublishTime.AsTime(); at.Before(began) || at.After(time.Now()) {
			t.Errorf("revision %d was published at %v", r.Manifest.Revision, at)
		}
		names = append(names, r.Publication.CreatedBy)
	}
	if !slices.Equal(names, []string{"bob", "ann", "bob"}) {
		t.Errorf("an upload, a re-export and a rollback are by %q", names)
	}
	for _, args := range [][]string{{"revisions", "crimson/chair"}, {"jobs"}, {"batches"}} {
		stdout, _ := voxkiln(t, 0, append(args, "--server", front.Announced, "--token", tokenOf("bob"))...)
		contains(t, stdout, " by ann")
	}
	contains(t, front.Output(), "assets=2 by=ann", "from=1 by=bob")

	// An admin's batch and the results that it reuses are not the team's to know of.
	whole := root.awaitBatch(root.Reexport(ctx, &voxkilnv1.Reexport{All: true, Recipe: small}))
	if text := ann.everything(); whole.Succeeded != 2 || strings.Contains(text, whole.Id) {
		t.Errorf("after the batch %v, a team lists %s", whole, text)
	}
}

func TestAnUploadReplacesOnlyTheRevisionThatItExpects(t *testing.T) {
	t.Parallel()
	address := shared(t)
	path := writeFile(t, "expecting.glb", model(200))
	upload := func(code int, args ...string) string {
		_, stderr := voxkiln(t, code, append([]string{"upload", path, "--outputs", "voxels", "--server", address}, args...)...)
		return stderr
	}
	contains(t, upload(1, "--expect-revision", "1"), "replace revision 1, but no revision is published")
	upload(0, "--expect-revision", "0", "--idempotency-key", "expecting")
	upload(0, "--expect-revision", "0", "--idempotency-key", "expecting")
	contains(t, upload(1, "--expect-revision", "0"), "revision 1 is published")
	call(t, 400, "PUT "+address+"/v1/assets/expecting/source?expect-revision=", model(200))
	call(t, 409, "PUT "+address+"/v1/assets/expecting/source?expect-revision=2", model(200))
	call(t, 202, "PUT "+address+"/v1/assets/expecting/source?expect-revision=1", model(200))
}
