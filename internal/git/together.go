package git

// Transaction is some updates of one repository's refs.
type Transaction struct {
	Repo    *Repo
	Updates []RefUpdate
}

// UpdateTogether locks and compares the refs of several repositories, calls during (if it is set), and moves the refs only
// if all that succeeds. No repository may come twice.
func UpdateTogether(during func() error, transactions ...Transaction) error {
	if len(transactions) > 0 {
		return transactions[0].Repo.UpdateRefsAround(func() error { return UpdateTogether(during, transactions[1:]...) }, transactions[0].Updates...)
	}
	if during == nil {
		return nil
	}
	return during()
}
