# The other checks of this folder build the project anew, so .ci/checks.py runs them.
test('amalgamate', python, args: ['-B', files('generator.py')], suite: 'package', timeout: 120)
