// Vet runs the checks of go vet, and reads every package from its source.
// For another system that is much quicker than go vet, which first compiles all that the packages import.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
