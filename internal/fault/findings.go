package fault

import (
	"fmt"
	"slices"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Kind is one row of the manual's table of findings. A code has several where its severity depends on the case.
type Kind struct{ Code, Severity, Meaning string }

var kinds []Kind

// Kinds lists every kind of finding, as declared.
func Kinds() []Kind { return slices.Clone(kinds) }

// info declares a change that leaves the asset looking and behaving the same.
func info(code, meaning string) Kind { return declare(Kind{code, voxkilnv1.SeverityInfo, meaning}) }

// warning declares a change that an artist should look at.
func warning(code, meaning string) Kind {
	return declare(Kind{code, voxkilnv1.SeverityWarning, meaning})
}

// loss declares that something of the source's cannot be kept, which fails a bake unless the recipe allows its code.
func loss(code, meaning string) Kind { return declare(Kind{code, voxkilnv1.SeverityError, meaning}) }

func declare(k Kind) Kind {
	kinds = append(kinds, k)
	return k
}

// Findings collects what was dropped, repaired or relaxed, in order and without repeats.
type Findings []*voxkilnv1.Finding

// mostPerCode keeps a manifest small when every node of a scene has the same fault.
const mostPerCode = 20

// Add records a finding with a formatted message. Quote users' text with %q.
func (f *Findings) Add(kind Kind, format string, args ...any) {
	f.add(kind.Code, kind.Severity, text(format, args))
}

// Take records the findings of another list.
func (f *Findings) Take(other Findings) {
	for _, finding := range other {
		f.add(finding.Code, finding.Severity, finding.Message)
	}
}

func (f *Findings) add(code, severity, message string) {
	alike := 0
	for _, old := range *f {
		if old.Code != code || old.Severity != severity {
			continue
		}
		alike++
		if old.Message == message || alike > mostPerCode {
			return
		}
	}
	if alike == mostPerCode {
		message = fmt.Sprintf("there are more findings of this kind than the %d listed", mostPerCode)
	}
	*f = append(*f, &voxkilnv1.Finding{Code: code, Severity: severity, Message: message})
}
