package groupstatus

// ReasonRedeploying marks the entry of a failed subgroup that one of the parent's members is about to deploy anew.
const ReasonRedeploying = "Redeploying"
