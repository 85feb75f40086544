package planfile

import "time"

// The types of this file are version 2 of a saved plan. Their JSON names are a stored format, and their Go names are the plan's.

type storedPlan struct {
	Settings     settings           `json:"settings,omitzero"`
	Environment  string             `json:"environment,omitzero"`
	Clusters     map[string]cluster `json:"clusters,omitzero"`
	Stages       [][]int            `json:"stages,omitzero"`
	Steps        []step             `json:"steps,omitzero"`
	Order        []node             `json:"order,omitzero"`
	Holdings     []holding          `json:"holdings,omitzero"`
	Journals     []journal          `json:"journals,omitzero"`
	Wanted       []wanted           `json:"wanted,omitzero"`
	PrunedOnlyIn []string           `json:"prunedOnlyIn,omitzero"`
	Findings     []finding          `json:"findings,omitzero"`
}

type settings struct {
	Mode                string         `json:"mode,omitzero"`
	Reviewed            bool           `json:"reviewed,omitzero"`
	Preflight           bool           `json:"preflight,omitzero"`
	IncludeSuspended    bool           `json:"includeSuspended,omitzero"`
	IncludeTests        bool           `json:"includeTests,omitzero"`
	PurgeRecords        bool           `json:"purgeRecords,omitzero"`
	TakeOwnership       bool           `json:"takeOwnership,omitzero"`
	AllowFailedReleases bool           `json:"allowFailedReleases,omitzero"`
	PendingGrace        *time.Duration `json:"pendingGrace,omitzero"`
	Owner               string         `json:"owner,omitzero"`
	Prune               bool           `json:"prune,omitzero"`
	PruneUnloaded       bool           `json:"pruneUnloaded,omitzero"`
	PruneLast           bool           `json:"pruneLast,omitzero"`
}

type cluster struct {
	Identity identity `json:"identity,omitzero"`
	Version  string   `json:"version,omitzero"`
}

type node struct {
	Step  int   `json:"step,omitzero"`
	Needs []int `json:"needs,omitzero"`
}

type journal struct {
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
	Steps     []int  `json:"steps,omitzero"`
}

type wanted struct {
	Ref               ref      `json:"ref,omitzero"`
	Source            position `json:"source,omitzero"`
	NamespaceMetadata metadata `json:"namespaceMetadata,omitzero"`
}

type ref struct {
	Cluster   string `json:"cluster,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
}

type finding struct {
	Rule    string    `json:"rule,omitzero"`
	Level   string    `json:"level,omitzero"`
	Object  objectKey `json:"object,omitzero"`
	Message string    `json:"message,omitzero"`
	Hint    string    `json:"hint,omitzero"`
	Source  position  `json:"source,omitzero"`
}

type step struct {
	Release          release        `json:"release,omitzero"`
	Found            summary        `json:"found,omitzero"`
	Decision         decision       `json:"decision,omitzero"`
	Reason           string         `json:"reason,omitzero"`
	Cause            string         `json:"cause,omitzero"`
	Chart            chartName      `json:"chart,omitzero"`
	Target           int            `json:"target,omitzero"`
	Rendered         *rendered      `json:"rendered,omitzero"`
	Changes          []objectChange `json:"changes,omitzero"`
	Departures       []objectChange `json:"departures,omitzero"`
	Kept             []objectChange `json:"kept,omitzero"`
	Leftovers        []objectChange `json:"leftovers,omitzero"`
	Drift            []objectChange `json:"drift,omitzero"`
	NamespaceChanges []objectChange `json:"namespaceChanges,omitzero"`
	Facts            releaseFacts   `json:"facts,omitzero"`
	Findings         []finding      `json:"findings,omitzero"`
	Error            string         `json:"error,omitzero"`
}

type release struct {
	Number      int         `json:"number,omitzero"`
	Cluster     string      `json:"cluster,omitzero"`
	Declared    releaseID   `json:"declared,omitzero"`
	ID          releaseID   `json:"id,omitzero"`
	Name        string      `json:"name,omitzero"`
	Source      position    `json:"source,omitzero"`
	Installed   bool        `json:"installed,omitzero"`
	Environment string      `json:"environment,omitzero"`
	Undeclared  bool        `json:"undeclared,omitzero"`
	Options     options     `json:"options,omitzero"`
	HookEvents  []string    `json:"hookEvents,omitzero"`
	OwnerLabels ownerLabels `json:"ownerLabels,omitzero"`
}

type decision struct {
	Action    string        `json:"action,omitzero"`
	Suspended bool          `json:"suspended,omitzero"`
	AsInstall bool          `json:"asInstall,omitzero"`
	Wait      time.Duration `json:"wait,omitzero"`
}

type chartName struct {
	Name    string `json:"name,omitzero"`
	Version string `json:"version,omitzero"`
}

type objectChange struct {
	Key         objectKey   `json:"key,omitzero"`
	Origin      string      `json:"origin,omitzero"`
	Before      *object     `json:"before,omitzero"`
	After       *object     `json:"after,omitzero"`
	Release     releaseID   `json:"release,omitzero"`
	Action      string      `json:"action,omitzero"`
	Recorded    bool        `json:"recorded,omitzero"`
	MayLoseData bool        `json:"mayLoseData,omitzero"`
	Templated   bool        `json:"templated,omitzero"`
	Givers      []releaseID `json:"givers,omitzero"`
	Leaves      bool        `json:"leaves,omitzero"`
	Taker       releaseID   `json:"taker,omitzero"`
	AlsoIn      releaseID   `json:"alsoIn,omitzero"`
	Facts       objectFacts `json:"facts,omitzero"`
	Op          string      `json:"op,omitzero"`
}

type object struct {
	APIVersion      string      `json:"apiVersion,omitzero"`
	Kind            string      `json:"kind,omitzero"`
	Namespace       string      `json:"namespace,omitzero"`
	Name            string      `json:"name,omitzero"`
	Source          string      `json:"source,omitzero"`
	Text            string      `json:"text,omitzero"`
	Body            typedValues `json:"body,omitzero"`
	ListAnnotations typedValues `json:"listAnnotations,omitzero"`
}

type objectFacts struct {
	Owner            owner       `json:"owner,omitzero"`
	Immutable        immutable   `json:"immutable,omitzero"`
	Loss             loss        `json:"loss,omitzero"`
	Collateral       *collateral `json:"collateral,omitzero"`
	KeepPolicy       bool        `json:"keepPolicy,omitzero"`
	ScalesClaimsAway bool        `json:"scalesClaimsAway,omitzero"`
	EditedBy         string      `json:"editedBy,omitzero"`
}

type owner struct {
	Kind    string    `json:"kind,omitzero"`
	Release releaseID `json:"release,omitzero"`
}

type immutable struct {
	Known       bool     `json:"known,omitzero"`
	Refused     bool     `json:"refused,omitzero"`
	Uncreatable bool     `json:"uncreatable,omitzero"`
	Paths       []string `json:"paths,omitzero"`
}

type loss struct {
	Known  bool   `json:"known,omitzero"`
	Itself bool   `json:"itself,omitzero"`
	Takes  string `json:"takes,omitzero"`
}

type collateral struct {
	Unknown  string     `json:"unknown,omitzero"`
	Objects  []affected `json:"objects,omitzero"`
	Releases []string   `json:"releases,omitzero"`
}

type affected struct {
	Key   objectKey `json:"key,omitzero"`
	Field string    `json:"field,omitzero"`
}

type releaseFacts struct {
	Live                     liveFacts    `json:"live,omitzero"`
	ClusterServesEnvironment bool         `json:"clusterServesEnvironment,omitzero"`
	NamespaceTerminating     bool         `json:"namespaceTerminating,omitzero"`
	Postponed                string       `json:"postponed,omitzero"`
	Unrendered               string       `json:"unrendered,omitzero"`
	Reclaims                 bool         `json:"reclaims,omitzero"`
	Spared                   []problem    `json:"spared,omitzero"`
	UnplannedLoss            []objectKey  `json:"unplannedLoss,omitzero"`
	Disputes                 []dispute    `json:"disputes,omitzero"`
	NearMisses               []string     `json:"nearMisses,omitzero"`
	InvalidObjects           []problem    `json:"invalidObjects,omitzero"`
	UnservedKinds            []problem    `json:"unservedKinds,omitzero"`
	AwaitedKinds             []string     `json:"awaitedKinds,omitzero"`
	BadWaitRules             []string     `json:"badWaitRules,omitzero"`
	Unstorable               string       `json:"unstorable,omitzero"`
	ServerSide               *bool        `json:"serverSide,omitzero"`
	StaleCRDs                []string     `json:"staleCRDs,omitzero"`
	DroppedAPIs              []droppedAPI `json:"droppedAPIs,omitzero"`
	RandomFields             []string     `json:"randomFields,omitzero"`
	SkippedInstallHooks      []string     `json:"skippedInstallHooks,omitzero"`
	Health                   *health      `json:"health,omitzero"`
	KeptSecrets              []problem    `json:"keptSecrets,omitzero"`
	RollbackSkipped          string       `json:"rollbackSkipped,omitzero"`
	Preflight                preflight    `json:"preflight,omitzero"`
	Saved                    *saved       `json:"saved,omitzero"`
}

type dispute struct {
	Environment string `json:"environment,omitzero"`
	About       string `json:"about,omitzero"`
}

type problem struct {
	Object  objectKey `json:"object,omitzero"`
	Message string    `json:"message,omitzero"`
}

type droppedAPI struct {
	Object objectKey `json:"object,omitzero"`
	Stored string    `json:"stored,omitzero"`
	Served string    `json:"served,omitzero"`
}

type health struct {
	Status string `json:"status,omitzero"`
	Cause  string `json:"cause,omitzero"`
	Broken bool   `json:"broken,omitzero"`
}

type preflight struct {
	Refusal  string   `json:"refusal,omitzero"`
	Warnings []string `json:"warnings,omitzero"`
}

type saved struct {
	Found           summary `json:"found,omitzero"`
	SuspensionEnded bool    `json:"suspensionEnded,omitzero"`
	NeededBy        string  `json:"neededBy,omitzero"`
}

type source struct {
	// ChartIndex points into the file's charts, which several steps may share. It is nil for a step that renders none.
	ChartIndex *int        `json:"chart,omitzero"`
	Inputs     inputs      `json:"inputs,omitzero"`
	Needs      []releaseID `json:"needs,omitzero"`
	Hooks      []hook      `json:"hooks,omitzero"`
}

type inputs struct {
	Values  typedValues `json:"values,omitzero"`
	Patches patches     `json:"patches,omitzero"`
}
