package command

import (
	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
)

// commandTable is the only code that names commands. Help lists each group's in this order.
func commandTable() []command {
	showing := mode{cluster: reads, plans: plan.Apply, prepares: true, compares: true, syncArgs: true, diffs: deploy.AllDiffs}
	return []command{
		{name: "apply", stepName: "sync", group: deploying, options: &applyOptions{}, mode: mode{
			cluster: writes, plans: plan.Apply, asks: true, prepares: true, compares: true, syncArgs: true, diffs: deploy.DiffsButRecoveries,
		}},
		{name: "diff", plansFor: "apply", group: deploying, options: &diffOptions{}, mode: showing},
		{name: "sync", stepName: "sync", group: deploying, options: &syncOptions{}, mode: mode{
			cluster: writes, plans: plan.Sync, asks: true, prepares: true, compares: true, syncArgs: true, diffs: deploy.DiffsToConfirm,
		}},
		{name: "destroy", alias: "delete", stepName: "delete", group: deploying, options: &destroyOptions{}, mode: mode{
			cluster: writes, plans: plan.Destroy, asks: true, prepares: true, uninstalls: true,
		}},
		{name: "status", group: deploying, options: &statusOptions{}, mode: mode{cluster: reads}},
		{name: "history", group: deploying, options: &historyOptions{}, mode: mode{cluster: reads}},
		{name: "rollback", group: deploying, options: &rollbackOptions{}, mode: mode{
			cluster: writes, plans: plan.Rollback, asks: true, syncArgs: true, diffs: deploy.AllDiffs,
		}},
		{name: "test", group: deploying, options: &testOptions{}, mode: mode{cluster: writes, prepares: true}},
		{name: "suspend", group: deploying, options: &suspendOptions{}, mode: mode{cluster: writes, asks: true}},
		{name: "resume", group: deploying, options: &resumeOptions{}, mode: mode{cluster: writes, asks: true}},

		{name: "list", group: inspecting, options: &listOptions{}, mode: mode{takesStages: true, describes: true, prepares: true}},
		{name: "template", group: inspecting, options: &templateOptions{},
			mode: mode{readsCharts: true, prepares: true, allowsDuplicates: true, templateArgs: true}},
		{name: "lint", group: inspecting, options: &lintOptions{},
			mode: mode{readsCharts: true, takesStages: true, prepares: true, allowsDuplicates: true}},
		{name: "unittest", group: inspecting, options: &unittestOptions{}, mode: mode{readsCharts: true, prepares: true, allowsDuplicates: true}},
		{name: "explain", group: inspecting, options: &explainOptions{}, mode: mode{readsCharts: true, prepares: true, syncArgs: true}},
		{name: "compare", group: inspecting, options: &compareOptions{}, mode: mode{prepares: true, syncArgs: true}},
		{name: "build", group: inspecting, options: &buildOptions{}, mode: mode{describes: true, prepares: true}},
		{name: "print-env", group: inspecting, options: &printEnvOptions{}, mode: mode{describes: true}},
		{name: "write-values", group: inspecting, options: &writeValuesOptions{}, mode: mode{describes: true, prepares: true}},
		{name: "show-dag", group: inspecting, options: &showDAGOptions{}, mode: mode{prepares: true}},

		{name: "deps", group: fetching, options: &depsOptions{}, mode: mode{describes: true, prepares: true}},
		{name: "outdated", group: fetching, options: &outdatedOptions{}, mode: mode{describes: true, prepares: true}},
		{name: "fetch", hookName: "pull", group: fetching, options: &fetchOptions{},
			mode: mode{readsCharts: true, describes: true, prepares: true}},
		{name: "repos", group: unlisted, options: &reposOptions{}, mode: mode{describes: true}},
		{name: "cache", group: fetching, options: &cacheOptions{}},
		{name: "cache info", options: &cacheInfoOptions{}},
		{name: "cache cleanup", options: &cacheCleanupOptions{}},

		{name: "doctor", hookName: "diff", group: unlisted, options: &doctorOptions{}, mode: showing},
		{name: "create", group: others, options: &createOptions{}},
		{name: "import", group: others, options: &importOptions{}, mode: mode{cluster: reads}},
		{name: "completion", group: others, options: &completionOptions{}},
		{name: "init", group: unlisted, options: &initOptions{}},
		{name: "version", alias: "ver", group: others, options: &versionOptions{}},
	}
}
