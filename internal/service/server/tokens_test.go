package server

import (
	"reflect"
	"strings"
	"testing"
)

const secret = "0123456789abcdef"

func TestATokensLineGivesItsNameAndPrefixes(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]holder{
		"":                                 {},
		"# prefix=a/":                      {},
		"name=art\tPrefix=b/ prefix=a/ #c": {name: "art", scope: []string{"a/", "b/"}},
		"prefix=a/b prefix=a/ prefix=a/\r": {scope: []string{"a/"}},
		"name=art #prefix=b/ prefix=a/":    {name: "art"},
		"name=art # once prefix=a/":        {name: "art"},
		"prefix=a#b=c":                     {scope: []string{"a#b=c"}},
		`name="Zoë B" prefix="Game: #1, "`: {name: "Zoë B", scope: []string{"Game: #1, "}},
	} {
		want.role = writer
		for _, end := range []string{"\n", "\r\n", "\r"} {
			tokens, err := ParseTokens([]byte("# Teams" + end + "write " + secret + " " + options + end))
			if got := tokens.holderOf(secret); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %+v, %v", options+end, got, err)
			}
		}
	}
}

func TestATokensLineThatCouldBeMisreadIsRefused(t *testing.T) {
	t.Parallel()
	for _, rest := range []string{
		"prefix=" + secret, // The token is missing.
		secret + " prefix=", secret + ` prefix=""`, secret + " prefix= a/", secret + " prefix = a/", secret + " prefixes=a/",
		secret + " prefix=my team/", secret + ` prefix="a/`, secret + " prefix=“a/”", secret + " prefix=a/*", secret + " prefix=a/,b/",
		secret + " prefix=caf\xe9/", secret + " prefix=\"caf\xe9/\"", secret + " name=a name=b", secret + " " + secret,
		secret + " name=team #2 prefix=a/", secret + " name=annprefix=a/", secret + ` name="ann prefix=a/"`,
	} {
		_, err := ParseTokens([]byte("\nwrite " + rest))
		if err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), secret) {
			t.Errorf("%q gives %v", rest, err)
		}
	}
}
