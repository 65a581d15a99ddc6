package e2e_test

import (
	"strings"
	"testing"
)

func TestLookingUpIDsGivesOnlyTheSettingsThatWereGiven(t *testing.T) {
	t.Parallel()
	address := shared(t)
	_, accepted := call(t, 202, "PUT "+address+"/v1/assets/looked-up/source?unbaked=true&filename=a.glb&faces=700&tag=t", model(100))
	job := lastEvent(t, address, accepted)
	lookUp := "POST " + address + "/v1/assets:lookUp"
	text, _ := call(t, 200, lookUp, []byte(`{"assets": ["looked-up ", "looked-up"]}`))
	contains(t, text, `[{"asset":"looked-up ","revision":0,"underWay":false,`, `{"asset":"looked-up","revision":1,"underWay":false,`,
		`"recipe":{"faces":700,"outputs":[]`, `"tags":["t"],"sourceSha256":"`+job.SourceSha256+`","filename":"a.glb"`)
	call(t, 400, lookUp, []byte(`{"assets": [""]}`))
	call(t, 400, lookUp, []byte(`{"assets": [`+strings.Repeat(`"a",`, 100)+`"a"]}`))
}

func TestReadingARecipeAddsItsRulesAndNamesAWrongLine(t *testing.T) {
	t.Parallel()
	read := "POST " + shared(t) + "/v1/recipes:read"
	text, _ := call(t, 200, read, []byte(`{"text": "max-bytes: 2MB\nrules: [{node: a, lock: yes}]", "rules": ["name: *b, weight: 2"]}`))
	contains(t, text, `{"recipe":{"maxBytes":2000000,`, `"rules":[{"node":"a","lock":true},{"name":"*b","weight":2}]`)
	text, _ = call(t, 200, read, []byte(`{"rules": ["node: 'Door ', exact: yes, lock: yes"]}`))
	contains(t, text, `"node":"Door "`)
	text, _ = call(t, 400, read, []byte(`{"text": "join: yes\nfaces: 0"}`))
	contains(t, text, "line 2: faces is 0")
	call(t, 400, read, []byte(`{"text": ""}`))
}

func TestANumberThatDoesNotFitItsFieldIsNamedByTheField(t *testing.T) {
	t.Parallel()
	for _, number := range []string{"1.5", "-1", "99999999999"} {
		body := `{"reexport": {"all": true, "recipe": {"maxFaces": ` + number + `}}}`
		text, _ := call(t, 400, "POST "+shared(t)+"/v1/batches:plan", []byte(body))
		contains(t, text, `"maxFaces is `+number+": give a whole number")
	}
}
