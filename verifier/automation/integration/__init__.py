"""Works out integrals: a guess at an antiderivative, and its certificate."""
