// Package studio holds the web page on which artists upload, compare and manage assets. It has no build step.
package studio

import "embed"

//go:embed web
var files embed.FS

// File returns one of the page's files, such as "index.html".
func File(name string) ([]byte, error) { return files.ReadFile("web/" + name) }
