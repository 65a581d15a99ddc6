package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// This example needs a service, such as `voxkiln serve`.
func Example() {
	ctx := context.Background()
	c, err := client.Dial("127.0.0.1:7420")
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	file, err := os.Open("chair.glb")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	header := &voxkilnv1.SourceHeader{Asset: "chair", Filename: "chair.glb", Recipe: &voxkilnv1.Recipe{Profile: new("mobile")}}
	job, err := c.Upload(ctx, header, file, nil)
	if err != nil {
		log.Fatal(err)
	}
	if job, err = c.Wait(ctx, job.Id); err != nil {
		log.Fatal(err)
	}
	if job.Failure != nil {
		log.Fatal(job.Failure)
	}
	for _, artifact := range job.Manifest.Artifacts {
		fmt.Println(artifact.Name, artifact.SizeBytes)
	}
}
