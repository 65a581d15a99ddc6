package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const pyramid = `v -1 0 -1
v 1 0 -1
v 1 0 1
v -1 0 1
v 0 2 0
f 1 2 3 4
f 2 1 5
f 3 2 5
f 4 3 5
f 1 4 5
`

func ExampleBake() {
	// An *os.File serves as well.
	source := pipeline.Source{Name: "pyramid.obj", Data: strings.NewReader(pyramid), Size: int64(len(pyramid))}
	recipe, err := pipeline.ParseRecipe([]byte("profile: mobile\nresolution: 16"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := pipeline.Bake(context.Background(), source, pipeline.Options{Recipe: recipe})
	if err != nil {
		log.Fatal(err)
	}
	for _, artifact := range result.Manifest.Artifacts {
		fmt.Printf("%s starts with %q\n", artifact.Name, result.Files[artifact.Name][:4])
	}
	fmt.Println(result.Manifest.Artifacts[0].GetTriangles(), "triangles")
	// Output:
	// model.glb starts with "glTF"
	// voxels.vox starts with "VOX "
	// preview.png starts with "\x89PNG"
	// 6 triangles
}

func ExampleBake_refused() {
	source := pipeline.Source{Name: "pyramid.obj", Data: strings.NewReader(pyramid), Size: int64(len(pyramid))}
	_, err := pipeline.Bake(context.Background(), source, pipeline.Options{Limits: pipeline.Limits{Triangles: 4}})
	if failure, refused := errors.AsType[*voxkilnv1.Failure](err); refused {
		fmt.Println(failure.Reason, failure.GetLimit())
	}
	// Output: LIMIT_EXCEEDED 4
}

func ExampleValidate() {
	source := pipeline.Source{Name: "pyramid.obj", Data: strings.NewReader(pyramid), Size: int64(len(pyramid))}
	recipe := &voxkilnv1.Recipe{Faces: new(uint32(4))}
	report, err := pipeline.Validate(context.Background(), source, pipeline.Options{Recipe: recipe})
	if err != nil {
		log.Fatal(err)
	}
	for _, check := range report.Checks {
		if !check.Passed {
			fmt.Println(check.Name, check.Figure, "over", check.Limit)
		}
	}
	// Output: faces 6 over 4
}
