package simulator

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// rollOut runs when a Deployment changes and at its deadline, not when its pods change.
func (s *simulator) rollOut(ctx context.Context, name cache.ObjectName) (time.Duration, error) {
	sets, err := s.replicaSetsOf(ctx, name)
	if err != nil {
		return 0, err
	}
	deployments := s.client.AppsV1().Deployments(name.Namespace)
	deployment, err := deployments.Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return 0, s.collect(ctx, sets)
	}
	if err != nil {
		return 0, err
	}
	newest, old, err := s.promote(ctx, deployment, sets)
	if err != nil {
		return 0, err
	}
	if err := s.shift(ctx, *deployment.Spec.Replicas, newest, old); err != nil {
		return 0, err
	}
	status, untilDeadline := deploymentStatus(deployment, newest, old)
	revision := newest.Annotations[revisionAnnotation]
	if !equality.Semantic.DeepEqual(deployment.Status, status) || deployment.Annotations[revisionAnnotation] != revision {
		// Through the status subresource, the annotation does not move the generation.
		metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, revisionAnnotation, revision)
		deployment.Status = status
		_, err = deployments.UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
	}
	return untilDeadline, err
}

// collect stands in for the garbage collector.
func (s *simulator) collect(ctx context.Context, sets []*appsv1.ReplicaSet) error {
	for _, set := range sets {
		if err := s.scale(ctx, set, 0); err != nil {
			return err
		}
		if err := s.client.AppsV1().ReplicaSets(set.Namespace).Delete(ctx, set.Name, atOnce); err != nil {
			return err
		}
	}
	return nil
}

// promote makes the ReplicaSet of the present template the newest revision.
func (s *simulator) promote(ctx context.Context, deployment *appsv1.Deployment, sets []*appsv1.ReplicaSet) (newest *appsv1.ReplicaSet, old []*appsv1.ReplicaSet, err error) {
	newest, revision := replicaSetFor(deployment), 1
	for _, set := range sets {
		if set.Name == newest.Name {
			newest = set
		} else {
			old, revision = append(old, set), revisionOf(set)+1
		}
	}
	if revisionOf(newest) >= revision {
		return newest, old, nil
	}
	metav1.SetMetaDataAnnotation(&newest.ObjectMeta, revisionAnnotation, strconv.Itoa(revision))
	if api := s.client.AppsV1().ReplicaSets(deployment.Namespace); newest.UID == "" {
		newest, err = api.Create(ctx, newest, metav1.CreateOptions{})
	} else {
		newest, err = api.Update(ctx, newest, metav1.UpdateOptions{})
	}
	return newest, old, err
}

// shift scales the newest ReplicaSet up, and drops each old one that no longer serves.
func (s *simulator) shift(ctx context.Context, replicas int32, newest *appsv1.ReplicaSet, old []*appsv1.ReplicaSet) error {
	if err := s.scale(ctx, newest, replicas); err != nil {
		return err
	}
	for _, set := range old {
		if set.Status.Replicas > 0 && (newest.Status.ReadyReplicas == replicas || set.Status.ReadyReplicas == 0) {
			if err := s.scale(ctx, set, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func deploymentStatus(deployment *appsv1.Deployment, newest *appsv1.ReplicaSet, old []*appsv1.ReplicaSet) (appsv1.DeploymentStatus, time.Duration) {
	status := appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, UpdatedReplicas: newest.Status.Replicas}
	for _, set := range append(slices.Clone(old), newest) {
		status.Replicas += set.Status.Replicas
		status.ReadyReplicas += set.Status.ReadyReplicas
	}
	status.AvailableReplicas, status.UnavailableReplicas = status.ReadyReplicas, status.Replicas-status.ReadyReplicas

	available := condition(deployment, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	if status.AvailableReplicas < *deployment.Spec.Replicas {
		available = condition(deployment, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	progressing, untilDeadline := progress(deployment, newest)
	status.Conditions = []appsv1.DeploymentCondition{available, progressing}
	return status, untilDeadline
}

func progress(deployment *appsv1.Deployment, newest *appsv1.ReplicaSet) (appsv1.DeploymentCondition, time.Duration) {
	say := func(status corev1.ConditionStatus, reason, outcome string) appsv1.DeploymentCondition {
		return condition(deployment, appsv1.DeploymentProgressing, status, reason, fmt.Sprintf("ReplicaSet %q %s.", newest.Name, outcome))
	}
	if newest.Status.ReadyReplicas == *deployment.Spec.Replicas {
		return say(corev1.ConditionTrue, "NewReplicaSetAvailable", "has successfully progressed"), 0
	}
	underway := say(corev1.ConditionTrue, "ReplicaSetUpdated", "is progressing")
	failed := say(corev1.ConditionFalse, "ProgressDeadlineExceeded", "has timed out progressing")
	left := time.Until(underway.LastUpdateTime.Add(time.Duration(*deployment.Spec.ProgressDeadlineSeconds) * time.Second))
	if left <= 0 || slices.Contains(deployment.Status.Conditions, failed) {
		return failed, 0
	}
	return underway, left
}

// condition keeps the times of the Deployment's present condition as far as that still holds.
func condition(deployment *appsv1.Deployment, kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	now := metav1.Now()
	next := appsv1.DeploymentCondition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
	for _, present := range deployment.Status.Conditions {
		if present.Type == kind && present.Status == status {
			if present.Message == message {
				return present
			}
			next.LastTransitionTime = present.LastTransitionTime
		}
	}
	return next
}
