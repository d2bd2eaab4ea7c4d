package main

func (b *bench) packages() {}
