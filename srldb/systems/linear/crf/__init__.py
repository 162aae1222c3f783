"""The linear-chain CRF of Tosik (2015): one chain per predicate, which finds and labels arguments in one step."""
