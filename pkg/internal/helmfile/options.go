package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const defaultHistoryMax = 10

func isTrue(setting *bool) bool { return setting != nil && *setting }

func textOf(setting *string) string {
	if setting == nil {
		return ""
	}
	return *setting
}

// fillFrom sets each key that s leaves unset. Unlike in an overlay, a written false is kept.
func (s *settings) fillFrom(weaker *settings) {
	own := reflect.ValueOf(s).Elem()
	other := reflect.ValueOf(weaker).Elem()
	for _, k := range keyOrder(own.Type()) {
		if field := own.FieldByIndex(k.index); isUnset(field) {
			field.Set(other.FieldByIndex(k.index))
		}
	}
}

func isUnset(field reflect.Value) bool {
	if field.Kind() == reflect.Pointer && field.Type().Elem().Kind() != reflect.String {
		return field.IsNil()
	}
	return isBlank(field)
}

// settings returns the release's keys over the command line's defaults over helmDefaults.
func (d *declared) settings() settings {
	defaults := &d.file.doc.HelmDefaults.settings
	s := d.written.settings
	s.fillFrom(d.file.run.Overrides.defaults())
	s.fillFrom(defaults)
	s.DriftIgnore = slices.Concat(defaults.DriftIgnore, d.written.DriftIgnore)
	s.IgnoreChanges = slices.Concat(defaults.IgnoreChanges, d.written.IgnoreChanges)
	return s
}

func (d *declared) resolveOptions() error {
	s := d.settings()
	d.Chart = d.chartRef(&s)
	d.Options = d.options(&s)
	d.file.run.Overrides.applyWithRawFlags(&d.Release, d.file.flags)
	var driftErr, changesErr error
	d.Options.DriftIgnore, driftErr = driftRules("driftIgnore", s.DriftIgnore)
	d.Options.IgnoreChanges, changesErr = driftRules("ignoreChanges", s.IgnoreChanges)
	return errors.Join(d.checkPatterns(), d.checkCascade(), driftErr, changesErr, d.resolveWaitRules(), d.resolveNamespaceMetadata())
}

func driftRules(key string, list []driftRule) ([]spec.DriftRule, error) {
	var rules []spec.DriftRule
	var errs []error
	for _, written := range list {
		rule := spec.DriftRule{Kind: written.Kind, Name: written.Name, Path: written.Path}
		if err := drift.CheckRule(rule); err != nil {
			errs = append(errs, fmt.Errorf("%s at %s: %w", key, written.at, err))
		}
		rules = append(rules, rule)
	}
	return rules, errors.Join(errs...)
}

// resolveNamespaceMetadata lays the release's keys over those of helmDefaults, and refuses what the API server would.
func (d *declared) resolveNamespaceMetadata() error {
	own := d.written.NamespaceMetadata
	defaults := d.file.doc.HelmDefaults.NamespaceMetadata
	merged := spec.Metadata{Labels: joinMaps(defaults.Labels, own.Labels), Annotations: joinMaps(defaults.Annotations, own.Annotations)}
	d.Options.NamespaceMetadata = merged
	path := fieldpath.NewPath("namespaceMetadata")
	return append(metavalidation.ValidateLabels(merged.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(merged.Annotations, path.Child("annotations"))...).ToAggregate()
}

// joinMaps returns nil if both are empty.
func joinMaps(weaker, stronger map[string]string) map[string]string {
	if len(weaker)+len(stronger) == 0 {
		return nil
	}
	joined := map[string]string{}
	maps.Copy(joined, weaker)
	maps.Copy(joined, stronger)
	return joined
}

// checkPatterns refuses a bad pattern only in the commands that would use it.
func (d *declared) checkPatterns() error {
	for _, pattern := range d.Options.SuppressLines {
		_, err := regexp.Compile(pattern)
		switch {
		case err == nil:
		case d.file.run.Mode.Compares:
			return fmt.Errorf("suppressOutputLineRegex: %w", err)
		default:
			d.file.notes.warn("%s: suppressOutputLineRegex: %v.", d.Source, err)
		}
	}
	return nil
}

// checkCascade refuses an unknown word only where an uninstall would follow. The decoder has warned of it.
func (d *declared) checkCascade() error {
	err := helmflags.CheckCascade(d.Options.Cascade)
	if mode := d.file.run.Mode; err != nil && !mode.Uninstalls && (d.Installed || !mode.Compares) {
		d.Options.Cascade = ""
		return nil
	}
	return err
}

func (d *declared) options(s *settings) spec.Options {
	r := &d.written
	doc := &d.file.doc
	options := spec.Options{
		Helm4:          d.file.run.Helm4,
		ServerSide:     helmflags.ServerSide(textOf(s.ServerSide)),
		ForceConflicts: isTrue(s.ForceConflicts),
		Health:         s.resolveHealth(),

		Wait:                 isTrue(s.Wait) || s.Wait == nil && isTrue(s.RollbackOnFailure),
		WaitForJobs:          isTrue(s.WaitForJobs),
		Timeout:              seconds(s.Timeout),
		Atomic:               isTrue(s.Atomic),
		Test:                 isTrue(s.Test),
		Soak:                 secondsOrZero(s.Soak),
		RollbackOnFailure:    isTrue(s.RollbackOnFailure),
		CleanupOnFail:        isTrue(s.CleanupOnFail),
		Force:                isTrue(s.Force),
		RestartStalePods:     isTrue(s.RestartStalePods),
		RecreatePods:         isTrue(s.RecreatePods),
		ReinstallIfForbidden: s.UpdateStrategy == "reinstallIfForbidden",
		ReplaceIfForbidden:   s.UpdateStrategy == "replaceIfForbidden",
		ProtectData:          isTrue(s.ProtectData),
		AllowDataLoss:        s.ProtectData != nil && !*s.ProtectData,
		CreateNamespace:      s.CreateNamespace == nil || *s.CreateNamespace,
		CleanupNamespace:     isTrue(s.CleanupNamespace),
		HistoryMax:           max(0, *cmp.Or(s.HistoryMax, new(defaultHistoryMax))),
		Description:          r.Description,
		TakeOwnership:        isTrue(s.TakeOwnership),
		Adopt:                r.Adopt,

		SkipCRDs:                   isTrue(s.SkipCRDs),
		UpgradeCRDs:                isTrue(s.UpgradeCRDs),
		SkipSchemaValidation:       isTrue(s.SkipSchemaValidation),
		EnableDNS:                  isTrue(s.EnableDNS),
		DisableOpenAPIValidation:   isTrue(s.DisableOpenAPIValidation),
		DisableValidation:          isTrue(s.DisableValidation),
		DisableValidationOnInstall: isTrue(s.DisableValidationOnInstall),
		KubeVersion:                cmp.Or(r.KubeVersion, doc.KubeVersion),
		APIVersions:                doc.APIVersions,

		Cascade:       textOf(s.Cascade),
		DeleteWait:    isTrue(s.DeleteWait),
		DeleteTimeout: seconds(s.DeleteTimeout),
		DetectDrift:   isTrue(s.DetectDrift),
		SuppressDiff:  isTrue(s.SuppressDiff),
		SuppressLines: s.SuppressOutputLineRegex,
	}
	if len(r.APIVersions) > 0 {
		options.APIVersions = r.APIVersions
	}
	// Helm's flag takes a list, so one item may hold several.
	if len(options.APIVersions) > 0 {
		options.APIVersions = strings.Split(strings.Join(options.APIVersions, ","), ",")
	}
	if isTrue(s.SyncReleaseLabels) {
		options.RecordLabels = recordLabels(d.Labels)
	}
	if isTrue(s.ReuseValues) {
		options.ValuesMode = spec.ReuseValues
	}
	return options
}

// seconds reads a timeout.
func seconds(count *int) time.Duration { return cmp.Or(secondsOrZero(count), spec.DefaultTimeout) }

// secondsOrZero caps what a Duration could not hold.
func secondsOrZero(count *int) time.Duration {
	const tenYears = 10 * 365 * 24 * 3600
	if count == nil {
		return 0
	}
	return time.Duration(min(max(*count, 0), tenYears)) * time.Second
}

// recordLabels leaves out the labels that Helm keeps for itself.
func recordLabels(labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	for _, name := range []string{"name", "owner", "status", "version", "createdAt", "modifiedAt"} {
		delete(labels, name)
	}
	return labels
}

func (d *declared) chartRef(s *settings) spec.ChartRef {
	f := d.file
	r := &d.written
	name := cmp.Or(f.doc.Chart, r.ChartPath, r.Chart)
	ref := spec.ChartRef{
		Name: name, Version: r.Version, Dir: f.dir, Directory: r.Directory, Repositories: f.repositories, LockFile: f.lockFile(),
		Devel:                 isTrue(s.Devel),
		Verify:                isTrue(s.Verify),
		Keyring:               absolute(f.dir, s.Keyring),
		InsecureSkipTLSVerify: isTrue(s.InsecureSkipTLSVerify),
		PlainHTTP:             isTrue(s.PlainHTTP),
		ForceGoGetter:         isTrue(r.ForceGoGetter),
		SkipDeps:              isTrue(s.SkipDeps),
		SkipRefresh:           isTrue(s.SkipRefresh),
		RenderFile:            d.renderFile,
	}
	if !ref.ForceGoGetter {
		ref.Path = LocalChart(f.dir, name)
	}
	for _, dep := range r.Dependencies {
		ref.Dependencies = append(ref.Dependencies,
			spec.Dependency{Chart: dep.Chart, Path: LocalChart(f.dir, dep.Chart), Version: dep.Version, Alias: dep.Alias})
	}
	return ref
}
