package clitest

import (
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// AsTenant returns the environment as seen by a user who has only these rules, in its namespace. They must allow listing Secrets.
func (e *Env) AsTenant(rules string) *Env {
	e.Helper()
	e.Create("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: ["+rules+"]}")
	e.Create("rolebindings", `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r},
  subjects: [{kind: User, name: NS}], roleRef: {kind: Role, name: r}}`)
	tenant := e.Through(e.Cluster.User(e, e.Namespace))
	testcluster.Eventually(e, "the RBAC permissions", func() bool {
		p := tenant.Start("status")
		p.Wait()
		return p.Code == 0
	})
	return tenant
}

// AwaitPermission waits until the server's authorizer has caught up with a new binding.
func (e *Env) AwaitPermission(user, verb, resource string) {
	e.Helper()
	testcluster.Eventually(e, "the binding to take effect", func() bool {
		review, err := e.Cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(e.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: e.Namespace, Verb: verb, Resource: resource},
			},
		}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed
	})
}
