package change

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var (
	web   = spec.ID{Context: "prod", Namespace: "shop", Name: "web"}
	other = spec.ID{Namespace: "shop", Name: "other"}

	configMap    = manifest.Key{Kind: "ConfigMap", Namespace: "shop", Name: "settings"}
	statefulSet  = manifest.Key{Group: "apps", Kind: "StatefulSet", Namespace: "shop", Name: "db"}
	ownNamespace = manifest.Key{Kind: "Namespace", Name: "shop"}

	noLoss    = Loss{Known: true}
	takesData = Loss{Known: true, Takes: "PersistentVolumeClaim data"}
	refused   = Immutable{Known: true, Refused: true, Paths: []string{"spec.selector"}}

	takeOwnership = spec.Options{TakeOwnership: true}
	replace       = spec.Options{ReplaceIfForbidden: true}
	reinstall     = spec.Options{ReinstallIfForbidden: true}
	upgradeCRDs   = spec.Options{UpgradeCRDs: true}
)

// An edit sets one thing on a change.
type edit func(*Change)

func owner(kind OwnerKind) edit {
	return func(c *Change) { c.Facts.Owner = Owner{Kind: kind, Release: other} }
}
func loss(l Loss) edit             { return func(c *Change) { c.Facts.Loss = l } }
func origin(o Origin) edit         { return func(c *Change) { c.Origin = o } }
func during(action Action) edit    { return func(c *Change) { c.Action = action } }
func named(key manifest.Key) edit  { return func(c *Change) { c.Key = key } }
func leavesFor(taker spec.ID) edit { return func(c *Change) { c.Leaves, c.Taker = true, taker } }

func policy(value string) edit {
	return func(c *Change) {
		annotations := map[string]any{"helm.sh/resource-policy": value}
		c.Before = &manifest.Object{Body: map[string]any{"metadata": map[string]any{"annotations": annotations}}}
	}
}

func arrives(c *Change)     { c.Givers = []spec.ID{other} }
func contested(c *Change)   { c.AlsoIn = other }
func immutable(c *Change)   { c.Facts.Immutable = refused }
func templated(c *Change)   { c.Templated = true }
func mayLoseData(c *Change) { c.MayLoseData = true }
func unrecorded(c *Change)  { c.Recorded = false }
func keptLive(c *Change)    { c.Facts.KeepPolicy = true }

func build(before, after *manifest.Object, edits []edit) Change {
	c := Change{Key: configMap, Origin: Chart, Before: before, After: after, Release: web, Action: Upgrade, Recorded: before != nil}
	for _, apply := range edits {
		apply(&c)
	}
	return c
}

func addition(edits ...edit) Change { return build(nil, &manifest.Object{}, edits) }
func update(edits ...edit) Change   { return build(&manifest.Object{}, &manifest.Object{}, edits) }
func removal(edits ...edit) Change  { return build(&manifest.Object{}, nil, edits) }

type verdict struct {
	change   Change
	options  spec.Options
	op       Op
	obstacle ObstacleKind
}

func checkVerdicts(t *testing.T, fails bool, cases map[string]verdict) {
	t.Helper()
	for name, want := range cases {
		op, obstacle := Classify(want.change, want.options)
		var kind ObstacleKind
		if obstacle != nil {
			kind = obstacle.Kind
		}
		if op != want.op || kind != want.obstacle {
			t.Errorf("%s: got %s with obstacle %q, want %s with %q", name, op, kind, want.op, want.obstacle)
		}
		if obstacle.Fails() != (fails && obstacle != nil) {
			t.Errorf("%s: obstacle %q has Fails() = %t", name, kind, obstacle.Fails())
		}
	}
}

func TestClassifyOwnership(t *testing.T) {
	adopt := func(entry string) spec.Options { return spec.Options{Adopt: []string{entry}} }
	checkVerdicts(t, true, map[string]verdict{
		"not read":                  {change: addition(), op: Create},
		"absent":                    {change: addition(owner(Absent)), op: Create},
		"left by a failed revision": {change: addition(owner(Self)), op: Update},
		"created namespace":         {change: addition(owner(CreatedNamespace)), op: Update},
		"another's":                 {change: addition(owner(Other)), op: Keep, obstacle: ForeignObject},
		"nobody's":                  {change: addition(owner(Nobody)), op: Keep, obstacle: UnownedObject},
		"another's, taken":          {change: addition(owner(Other)), options: takeOwnership, op: Adopt},
		"nobody's, taken":           {change: addition(owner(Nobody)), options: takeOwnership, op: Adopt},
		"own, with takeOwnership":   {change: addition(owner(Self)), options: takeOwnership, op: Update},
		"named in adopt":            {change: addition(owner(Nobody)), options: adopt("configmap/settings"), op: Adopt},
		"named with its namespace":  {change: addition(owner(Other)), options: adopt("shop/ConfigMap/settings"), op: Adopt},
		"named elsewhere":           {change: addition(owner(Other)), options: adopt("x/ConfigMap/settings"), op: Keep, obstacle: ForeignObject},
		"recorded, not read":        {change: update(), op: Update},
		"recorded, gone":            {change: update(owner(Absent)), op: Create},
		"recorded, another's now":   {change: update(owner(Other)), op: Update},
		"shown from the live one":   {change: update(unrecorded, owner(Nobody)), options: takeOwnership, op: Adopt},
		"added twice":               {change: addition(contested), op: Keep, obstacle: ContestedObject},
		"added twice, taken":        {change: addition(contested), options: takeOwnership, op: Create},
		"hook":                      {change: addition(origin(Hook), owner(Other)), op: Update},
		"drift":                     {change: update(origin(Drift)), op: Update},
		"deleted by hand":           {change: addition(origin(Drift)), op: Create},
		"namespace metadata":        {change: update(origin(Namespace), unrecorded, owner(Nobody)), op: Update},
	})
}

func TestClassifyMoves(t *testing.T) {
	checkVerdicts(t, true, map[string]verdict{
		"not read":            {change: addition(arrives), op: Move},
		"the giver's":         {change: addition(arrives, owner(Giver)), op: Move},
		"handed over already": {change: addition(arrives, owner(Self)), op: Move},
		"from a hook":         {change: addition(arrives, owner(Nobody)), op: Move},
		"gone":                {change: addition(arrives, owner(Absent)), op: Create},
		"a third release's":   {change: addition(arrives, owner(Other)), op: Keep, obstacle: ForeignObject},
		"a third's, taken":    {change: addition(arrives, owner(Other)), options: takeOwnership, op: Move},
		"into crds/":          {change: update(arrives, origin(CRDs)), op: Move},
		"given up":            {change: removal(leavesFor(other), loss(takesData)), op: Move},
		"given up, kept":      {change: removal(leavesFor(other), during(Uninstall), policy("keep")), op: Move},
		"given up to a hook":  {change: removal(leavesFor(spec.ID{})), op: Move},
		"taken, and undone":   {change: removal(arrives, owner(Self), mayLoseData), op: Keep},
	})
}

func TestClassifyImmutableFields(t *testing.T) {
	both := spec.Options{ReplaceIfForbidden: true, ReinstallIfForbidden: true}
	accepted := func(c *Change) { c.Facts.Immutable = Immutable{Known: true, Paths: refused.Paths} }
	uncreatable := func(c *Change) { c.Facts.Immutable.Uncreatable = true }
	adoptAndReplace := spec.Options{TakeOwnership: true, ReplaceIfForbidden: true}
	checkVerdicts(t, true, map[string]verdict{
		"accepted":                {change: update(accepted), options: replace, op: Update},
		"gone":                    {change: update(immutable, owner(Absent)), op: Create},
		"no strategy":             {change: update(immutable), op: Keep, obstacle: ImmutableField},
		"no strategy, data":       {change: update(immutable, loss(takesData)), op: Keep, obstacle: ImmutableData},
		"replace":                 {change: update(immutable, loss(noLoss)), options: replace, op: Replace},
		"reinstall":               {change: update(immutable, loss(noLoss)), options: reinstall, op: Reinstall},
		"uncreatable":             {change: update(immutable, uncreatable, loss(noLoss)), options: both, op: Keep, obstacle: ImmutableField},
		"both":                    {change: update(immutable, loss(noLoss)), options: both, op: Replace},
		"replace, data":           {change: update(immutable, loss(takesData), mayLoseData), options: replace, op: Keep, obstacle: ImmutableData},
		"reinstall, data":         {change: update(immutable, loss(takesData)), options: reinstall, op: Keep, obstacle: ImmutableData},
		"replace, unknown loss":   {change: update(immutable), options: replace, op: Keep, obstacle: ImmutableData},
		"reinstall, unknown loss": {change: update(immutable), options: reinstall, op: Keep, obstacle: ImmutableData},
		"moved":                   {change: addition(arrives, immutable, loss(noLoss)), op: Replace},
		"moved, data":             {change: addition(arrives, immutable, loss(takesData)), op: Keep, obstacle: ImmutableData},
		"adopted":                 {change: addition(owner(Other), immutable, loss(noLoss)), options: adoptAndReplace, op: Replace},
		"another's":               {change: addition(owner(Other), immutable, loss(noLoss)), options: replace, op: Keep, obstacle: ForeignObject},
	})
}

func TestClassifyCRDs(t *testing.T) {
	crds, install := origin(CRDs), during(Install)
	skip := spec.Options{SkipCRDs: true, UpgradeCRDs: true}
	checkVerdicts(t, false, map[string]verdict{
		"missing at install":   {change: addition(crds, install), op: Create},
		"missing at upgrade":   {change: addition(crds), op: Create},
		"missing, upgradeCRDs": {change: addition(crds), options: upgradeCRDs, op: Create},
		"missing, templated":   {change: addition(crds, templated), op: Create},
		"differs at install":   {change: update(crds, install), op: Keep, obstacle: StaleCRD},
		"differs at upgrade":   {change: update(crds), op: Keep, obstacle: StaleCRD},
		"differs, upgradeCRDs": {change: update(crds), options: upgradeCRDs, op: Update},
		"differs, templated":   {change: update(crds, templated), op: Update},
		"skipped":              {change: addition(crds, install, templated), options: skip, op: Keep},
		"has left the chart":   {change: removal(crds, mayLoseData), options: upgradeCRDs, op: Keep},
	})
}

func TestClassifyRemovals(t *testing.T) {
	uninstall, safe := during(Uninstall), loss(noLoss)
	checkVerdicts(t, false, map[string]verdict{
		"own":                        {change: removal(owner(Self), safe), op: Delete},
		"not read":                   {change: removal(safe), op: Delete},
		"gone":                       {change: removal(owner(Absent), safe), op: Keep},
		"hook":                       {change: removal(origin(Hook), safe), op: Keep},
		"another's":                  {change: removal(owner(Other), mayLoseData), op: Keep, obstacle: NotOwned},
		"written by an old Helm":     {change: removal(owner(Nobody), safe), op: Delete},
		"nobody's, never recorded":   {change: removal(owner(Nobody), unrecorded, safe), op: Keep, obstacle: NotOwned},
		"own, never recorded":        {change: removal(owner(Self), unrecorded, safe), op: Delete},
		"kept by the manifest":       {change: removal(policy("keep"), mayLoseData), op: Keep, obstacle: ResourcePolicy},
		"kept by hand":               {change: removal(keptLive, mayLoseData), op: Keep, obstacle: ResourcePolicy},
		"other policy at upgrade":    {change: removal(policy("other"), safe), op: Delete},
		"other policy at uninstall":  {change: removal(policy("other"), uninstall, safe), op: Keep, obstacle: ResourcePolicy},
		"own namespace at upgrade":   {change: removal(named(ownNamespace), mayLoseData), op: Keep, obstacle: OwnNamespace},
		"own namespace at uninstall": {change: removal(named(ownNamespace), uninstall, mayLoseData), op: Delete},
		"holds data":                 {change: removal(loss(Loss{Known: true, Itself: true})), op: Keep, obstacle: HoldsData},
		"takes data along":           {change: removal(loss(takesData)), op: Keep, obstacle: HoldsData},
		"data may be lost":           {change: removal(loss(takesData), mayLoseData), op: Delete},
		"unknown loss":               {change: removal(), op: Keep, obstacle: LossUnknown},
		"unknown loss, allowed":      {change: removal(mayLoseData), op: Delete},
	})
}

func TestObstacleNamesTheObjectAndTheWayOut(t *testing.T) {
	for want, c := range map[string]Change{
		"ConfigMap shop/settings exists and belongs to no release; delete it, or take it over with takeOwnership: true": addition(owner(Nobody)),
		"ConfigMap shop/settings is in release shop/other too; remove it from one of them":                              addition(contested),
		"kept ConfigMap shop/settings, as its resource policy asks":                                                     removal(keptLive),
		"in ConfigMap shop/settings, spec.selector cannot be changed in place; " + ImmutableHint(false):                 update(immutable),
	} {
		if _, obstacle := Classify(c, spec.Options{}); obstacle.String() != want {
			t.Errorf("got %q, want %q", obstacle, want)
		}
	}
}

func TestWithLiveSeesTheOwnerFromTheRelease(t *testing.T) {
	of := func(namespace, name string) *unstructured.Unstructured {
		live := &unstructured.Unstructured{}
		live.SetAnnotations(map[string]string{NamespaceAnnotation: namespace, ReleaseAnnotation: name})
		return live
	}
	created, kept := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	created.SetLabels(map[string]string{CreatedLabel: "v1"})
	kept.SetAnnotations(map[string]string{"helm.sh/resource-policy": "keep"})
	for name, test := range map[string]struct {
		change Change
		live   *unstructured.Unstructured
		want   Facts
	}{
		"absent":            {addition(), nil, Facts{Owner: Owner{Kind: Absent}}},
		"own":               {addition(), of("shop", "web"), Facts{Owner: Owner{Self, spec.ID{Namespace: "shop", Name: "web"}}}},
		"a namesake's":      {addition(), of("blog", "web"), Facts{Owner: Owner{Other, spec.ID{Namespace: "blog", Name: "web"}}}},
		"another's":         {addition(), of("shop", "other"), Facts{Owner: Owner{Other, other}}},
		"the giver's":       {addition(arrives), of("shop", "other"), Facts{Owner: Owner{Giver, other}}},
		"created namespace": {addition(named(ownNamespace)), created, Facts{Owner: Owner{Kind: CreatedNamespace}}},
		"another namespace": {addition(named(manifest.Key{Kind: "Namespace", Name: "blog"})), created, Facts{Owner: Owner{Kind: Nobody}}},
		"kept":              {removal(), kept, Facts{Owner: Owner{Kind: Nobody}, KeepPolicy: true}},
	} {
		if difference := cmp.Diff(test.want, test.change.WithLive(test.live).Facts); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

func TestOrphans(t *testing.T) {
	orphan := spec.Options{Cascade: "Orphan"}
	for name, test := range map[string]struct {
		change  Change
		options spec.Options
		want    bool
	}{
		"replaced StatefulSet":    {update(named(statefulSet)), replace, true},
		"moved StatefulSet":       {update(named(statefulSet), arrives), spec.Options{}, true},
		"reinstalled StatefulSet": {update(named(statefulSet)), reinstall, false},
		"other replaced kind":     {update(), replace, false},
		"cascade at uninstall":    {removal(during(Uninstall)), orphan, true},
		"cascade at upgrade":      {removal(), orphan, false},
	} {
		if got := test.change.Orphans(test.options); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestDestroysData(t *testing.T) {
	scalesDown := func(c *Change) { c.Facts.ScalesClaimsAway = true }
	for name, test := range map[string]struct {
		change Change
		want   bool
	}{
		"deleted":               {removal(loss(takesData), mayLoseData), true},
		"kept":                  {removal(loss(takesData)), false},
		"unknown loss":          {removal(mayLoseData), false},
		"updated":               {update(loss(takesData), mayLoseData), false},
		"scaled down":           {update(scalesDown, mayLoseData), true},
		"scaled down, retained": {update(scalesDown), false},
	} {
		test.change.Op, _ = Classify(test.change, spec.Options{})
		if got := test.change.DestroysData(); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestChangeIsPlainData(t *testing.T) {
	want := update(arrives, contested, immutable, templated, mayLoseData, keptLive, owner(Giver), loss(takesData), leavesFor(other))
	encoded, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got Change
	if err := json.Unmarshal(encoded, &got); err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}
