package e2e_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// call sends "METHOD URL" with headers in pairs, and needs the answer to have that status.
func call(t *testing.T, status int, line string, body []byte, headers ...string) (string, http.Header) {
	t.Helper()
	method, url, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+url, bytes.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		t.Fatalf("%s answered %d, want %d: %s", line, response.StatusCode, status, text)
	}
	return text, response.Header
}

// lastEvent follows an accepted job's events to their end.
func lastEvent(t *testing.T, address string, accepted http.Header) *voxkilnv1.Job {
	t.Helper()
	events, _ := call(t, 200, "GET "+address+accepted.Get("Location")+"/events", nil)
	return decode(t, events[strings.LastIndex(events, "data: ")+len("data: "):], &voxkilnv1.Job{})
}

func TestHTTPFromUploadToArtifact(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, address string) {
		call(t, 200, "GET "+address+"/readyz", nil)
		for escaped, id := range map[string]string{"Game%3A%20a%2Fb": "Game: a/b", "%2E%2E": "..", "%2F": "/"} {
			asset := address + "/v1/assets/" + escaped
			call(t, 404, "GET "+asset+"/manifest", nil)
			text, accepted := call(t, 202, "PUT "+asset+"/source?filename=a.glb&faces=300", model(1000))
			contains(t, text, `"state":"queued"`)
			if job := lastEvent(t, address, accepted); job.State != voxkilnv1.StateSucceeded || job.Asset != id {
				t.Fatalf("got %v", job)
			}
			text, _ = call(t, 200, "GET "+address+accepted.Get("Location"), nil)
			contains(t, text, `"state":"succeeded"`)

			text, header := call(t, 200, "GET "+asset+"/manifest", nil)
			contains(t, text, `"triangles":300,`, `"formatVersion":1,`, `"requires":[]`)
			call(t, 304, "GET "+asset+"/manifest", nil, "If-None-Match", header.Get("ETag"))
			a := decode(t, text, &voxkilnv1.Manifest{}).Artifacts[0]
			artifact := address + "/v1/artifacts/" + a.Sha256
			whole, header := call(t, 200, "GET "+artifact, nil, "Accept-Encoding", "identity")
			part, _ := call(t, 206, "GET "+artifact, nil, "Range", "bytes=100-199")
			_, head := call(t, 200, "HEAD "+artifact, nil)
			if len(whole) != int(a.SizeBytes) || part != whole[100:200] || head.Get("Content-Length") != header.Get("Content-Length") {
				t.Errorf("%d bytes, a range of %d and a HEAD of %v for %v", len(whole), len(part), head, a)
			}
			contains(t, header.Get("Cache-Control"), "immutable")
		}
	})
}

func TestHTTPFormsAndRefusals(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--limit-source-bytes", "200KB", "--profiles", writeFile(t, "p.yaml", []byte("watch: {faces: 100}")))
	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	must(must(parts.CreateFormFile("source", "a.glb")).Write(model(500)))
	must(must(parts.CreateFormFile("recipe", "r.yaml")).Write([]byte("profile: watch\noutputs: voxels")))
	parts.Close()
	_, accepted := call(t, 202, "POST "+address+"/v1/validations?outputs=mesh", form.Bytes(), "Content-Type", parts.FormDataContentType())
	if r := lastEvent(t, address, accepted).Report; r.GetEstimate().GetTriangles() != 100 || r.Source.Name != "a.glb" {
		t.Errorf("the report is %v", r)
	}

	upload := "PUT " + address + "/v1/assets/a/source"
	text, _ := call(t, 400, upload+"?facse=1", nil)
	contains(t, text, `"code":"INVALID_ARGUMENT"`, "did you mean")
	call(t, 400, upload+"?faces=0", nil)
	call(t, 400, upload, form.Bytes()[:form.Len()/2], "Content-Type", parts.FormDataContentType())
	call(t, 413, upload, make([]byte, 200_001))
	call(t, 403, upload, nil, "Origin", "https://elsewhere.test")
	call(t, 403, "GET "+address+"/v1/assets/a/manifest", nil, "Host", "elsewhere.test")
	call(t, 404, "GET "+address+"/v1/jobs/nope/events", nil)
	call(t, 404, "GET "+address+"/v1/artifacts/..%2Fjobs", nil)
}
