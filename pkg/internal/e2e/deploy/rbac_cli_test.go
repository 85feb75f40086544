package deploy_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// permission is one verb of a row in docs/rbac.md.
type permission struct {
	verb      string
	resources []string
}

// documentedPermissions returns the permissions that docs/rbac.md gives for a command or an option.
func documentedPermissions(e *clitest.Env, use string) []permission {
	e.Helper()
	var permissions []permission
	var uses []string
	for line := range strings.Lines(strings.ReplaceAll(e.RepoFile("docs/rbac.md"), "`", "")) {
		cells := strings.Split(line, "|")
		if len(cells) != 6 {
			continue
		}
		if first := strings.TrimSpace(cells[1]); first != "" {
			uses = strings.Split(first, ", ")
		}
		if !slices.Contains(uses, use) {
			continue
		}
		resources := []string{strings.TrimSpace(cells[2])}
		if resources[0] == "the chart's objects" {
			resources = []string{"configmaps", "services", "deployments"}
		}
		for verb := range strings.SplitSeq(strings.TrimSpace(cells[3]), ", ") {
			permissions = append(permissions, permission{verb, resources})
		}
	}
	if len(permissions) == 0 {
		e.Fatalf("docs/rbac.md has no row for %s", use)
	}
	return permissions
}

// tenant is a user with only the documented permissions, and one release of the quickstart's chart.
type tenant struct {
	*clitest.Env
	// limited is the same environment as the user sees it.
	limited *clitest.Env
	// onWatch lets the test end what the run has begun to watch.
	onWatch func(resource string)

	mu   sync.Mutex
	used map[[2]string]bool
}

func newTenant(admin *clitest.Env, permissions []permission) *tenant {
	u := &tenant{Env: admin, used: map[[2]string]bool{}, onWatch: func(string) {}}
	u.limited = u.Through(u.Cluster.Proxy(u, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		verb, resource := accessOf(r)
		u.mu.Lock()
		u.used[[2]string{verb, resource}] = true
		u.mu.Unlock()
		if verb == "watch" {
			u.onWatch(resource)
		}
		r.Header.Set("Impersonate-User", u.Namespace)
		next.ServeHTTP(response, r)
	}))
	testHook := strings.NewReplacer("post-upgrade", "test", "-migrate", "-test", ".Values.migrate", "true").
		Replace(u.RepoFile("examples/quickstart/charts/app/templates/migrate.yaml"))
	u.QuickstartChart().With("templates/test.yaml", testHook).
		With("templates/extra.yaml", "{{ if .Values.extra }}{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}{{ end }}").
		Write(u, filepath.Join(u.Dir, "app"))
	u.grant(permissions)
	return u
}

// grant binds the permissions in the tenant's namespace, which it creates, or cluster-wide if they include making namespaces.
func (u *tenant) grant(permissions []permission) {
	ctx, rbac, meta := u.Context(), u.Cluster.Client.RbacV1(), metav1.ObjectMeta{Name: u.Namespace}
	role := &rbacv1.ClusterRole{ObjectMeta: meta}
	for _, granted := range permissions {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: granted.resources, Verbs: []string{granted.verb}})
	}
	u.ok(rbac.ClusterRoles().Create(ctx, role, metav1.CreateOptions{}))
	subjects, ref := []rbacv1.Subject{{Kind: "User", Name: u.Namespace}}, rbacv1.RoleRef{Kind: "ClusterRole", Name: u.Namespace}
	if slices.ContainsFunc(permissions, func(r permission) bool { return r.resources[0] == "namespaces" }) {
		u.ok(rbac.ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref},
			metav1.CreateOptions{}))
	} else {
		u.ok(u.Cluster.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: meta}, metav1.CreateOptions{}))
		u.ok(rbac.RoleBindings(u.Namespace).Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref},
			metav1.CreateOptions{}))
	}
	u.AwaitPermission(u.Namespace, permissions[0].verb, "secrets")
}

// accessOf names a request as RBAC does.
func accessOf(r *http.Request) (verb, resource string) {
	_, path, _ := strings.Cut(r.URL.Path, "/v1/")
	parts := strings.Split(path, "/")
	if len(parts) > 2 && parts[0] == "namespaces" {
		parts = parts[2:]
	}
	verb = map[string]string{"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}[r.Method]
	switch {
	case r.URL.Query().Get("watch") == "true":
		verb = "watch"
	case verb == "get" && len(parts) == 1:
		verb = "list"
	case len(parts) == 3:
		return verb, parts[0] + "/" + parts[2]
	}
	return verb, parts[0]
}

// ok does not stop the test, because the proxy's goroutines call it too.
func (u *tenant) ok(_ any, err error) {
	u.Helper()
	if err != nil {
		u.Error(err)
	}
}

// want writes the release file, with further keys for the release.
func (u *tenant) want(keys string) {
	u.Releases(clitest.Release("api", "historyMax: 2, "+keys))
}

// asUser runs a command line with the limited permissions, and fails if it misses one.
func (u *tenant) asUser(code int, args ...string) {
	u.Helper()
	text := u.limited.Run(code, args...).NeverSays("forbidden").Text()
	// A failure may be explained in less detail.
	text = strings.Replace(text, "Warning: "+wait.MissingRBACNotice, "", 1)
	if strings.Contains(text, "Warning") {
		u.Errorf("a warning in:\n%s", text)
	}
}

func (u *tenant) installAsAdmin() {
	u.want("")
	u.Run(0, "apply")
}

// leaveLease leaves what a run leaves that may not delete its Lease, so that the next has to update it.
func (u *tenant) leaveLease() {
	u.ok(u.Cluster.Client.CoordinationV1().Leases(u.Namespace).Create(u.Context(),
		&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "helmright.api"}}, metav1.CreateOptions{}))
}

// finishJobsOnWatch holds the next Job open until the run watches it.
func (u *tenant) finishJobsOnWatch(outcome testcluster.Outcome) {
	u.Jobs.Set(testcluster.Hang)
	u.onWatch = func(string) { u.Jobs.Set(outcome) }
}

// deploy installs, fails an upgrade, and recovers from it by removing an object.
func (u *tenant) deploy(command string) {
	u.want("values: [{extra: true}]")
	u.asUser(0, command)
	u.leaveLease()
	u.finishJobsOnWatch(testcluster.Fail)
	u.want("values: [{extra: true, migrate: true, replicas: 2}]")
	u.asUser(1, command)
	u.Jobs.Set(testcluster.Succeed)
	u.want("values: [{migrate: true}]")
	u.asUser(0, command)
}

var rbacScenarios = map[string]func(*tenant){
	"apply": func(u *tenant) { u.deploy("apply") },
	"sync":  func(u *tenant) { u.deploy("sync") },
	"status": func(u *tenant) {
		u.installAsAdmin()
		u.asUser(0, "status", "--check")
	},
	"diff": func(u *tenant) {
		u.installAsAdmin()
		u.want("values: [{extra: true, migrate: true}]")
		u.asUser(2, "diff", "--detailed-exitcode")
	},
	"destroy": func(u *tenant) {
		u.installAsAdmin()
		u.asUser(0, "destroy")
		u.installAsAdmin()
		u.leaveLease()
		u.asUser(0, "destroy")
	},
	"test": func(u *tenant) {
		u.installAsAdmin()
		u.finishJobsOnWatch(testcluster.Succeed)
		u.asUser(0, "test")
		u.leaveLease()
		u.asUser(0, "test")
	},
	"suspend": func(u *tenant) {
		u.installAsAdmin()
		u.asUser(0, "suspend", "--all", "--reason", "first")
		u.asUser(0, "suspend", "--all", "--reason", "second")
	},
	"resume": func(u *tenant) {
		u.installAsAdmin()
		u.Run(0, "suspend", "--all", "--reason", "a test")
		u.asUser(0, "resume", "--all")
	},
}

var rbacOptionScenarios = map[string]func(*tenant){
	"createNamespace": func(u *tenant) {
		u.want("")
		u.asUser(0, "apply")
	},
	"force": func(u *tenant) {
		u.installAsAdmin()
		u.want("force: true, values: [{greeting: new}]")
		u.asUser(0, "apply")
	},
	"--drift": func(u *tenant) {
		u.installAsAdmin()
		u.ok(nil, u.Cluster.Client.CoreV1().ConfigMaps(u.Namespace).Delete(u.Context(), "api", metav1.DeleteOptions{}))
		u.asUser(2, "apply", "--drift", "--detailed-exitcode")
	},
	"wait": func(u *tenant) {
		var once sync.Once
		u.onWatch = func(resource string) {
			if resource == "replicasets" {
				once.Do(u.rollOut)
			}
		}
		u.want("wait: true")
		u.asUser(0, "apply")
	},
	"diagnosis": func(u *tenant) {
		u.installAsAdmin()
		u.Jobs.Set(testcluster.Hang)
		var once sync.Once
		u.onWatch = func(string) { once.Do(u.crashJob) }
		u.want("values: [{migrate: true}]")
		u.asUser(1, "apply")
	},
}

func (u *tenant) rollOut() {
	ctx, apps := u.Context(), u.Cluster.Client.AppsV1()
	deployment, err := apps.Deployments(u.Namespace).Get(ctx, "api", metav1.GetOptions{})
	u.ok(nil, err)
	owner := metav1.NewControllerRef(deployment, appsv1.SchemeGroupVersion.WithKind("Deployment"))
	set, err := apps.ReplicaSets(u.Namespace).Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: "api-1", Labels: deployment.Spec.Template.Labels, OwnerReferences: []metav1.OwnerReference{*owner}},
		Spec:       appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template},
	}, metav1.CreateOptions{})
	u.ok(nil, err)
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1,
		AvailableReplicas: 1}
	u.ok(apps.Deployments(u.Namespace).UpdateStatus(ctx, deployment, metav1.UpdateOptions{}))
	set.Status = appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: 1, ReadyReplicas: 1}
	u.ok(apps.ReplicaSets(u.Namespace).UpdateStatus(ctx, set, metav1.UpdateOptions{}))
}

// crashJob fails the open Job, and leaves it a pod whose log is worth reading.
func (u *tenant) crashJob() {
	pods := u.Cluster.Client.CoreV1().Pods(u.Namespace)
	for _, job := range u.Jobs.Open() {
		owner := metav1.NewControllerRef(&job, batchv1.SchemeGroupVersion.WithKind("Job"))
		pod, err := pods.Create(u.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: job.Name, Labels: job.Spec.Template.Labels, OwnerReferences: []metav1.OwnerReference{*owner}},
			Spec:       job.Spec.Template.Spec,
		}, metav1.CreateOptions{})
		u.ok(nil, err)
		pod.Status.Phase = corev1.PodFailed
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "migrate",
			State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}}}}
		u.ok(pods.UpdateStatus(u.Context(), pod, metav1.UpdateOptions{}))
	}
	u.Jobs.Set(testcluster.Fail)
}

func TestDocumentedPermissionsSufficeAndAreAllUsed(t *testing.T) {
	t.Parallel()
	check := func(command, use string, scenario func(*tenant)) {
		t.Run(use, func(t *testing.T) {
			e := clitest.New(t)
			permissions := documentedPermissions(e, use)
			u := newTenant(e, slices.Concat(documentedPermissions(e, command), permissions))
			scenario(u)
			u.mu.Lock()
			defer u.mu.Unlock()
			for _, granted := range permissions {
				if !slices.ContainsFunc(granted.resources, func(resource string) bool { return u.used[[2]string{granted.verb, resource}] }) {
					t.Errorf("docs/rbac.md asks for %s on %v, which was not used", granted.verb, granted.resources)
				}
			}
		})
	}
	for command, scenario := range rbacScenarios {
		check(command, command, scenario)
	}
	for option, scenario := range rbacOptionScenarios {
		check("apply", option, scenario)
	}
}
