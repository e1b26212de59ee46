FIRST_TEST = """
def test_recognises_a_sentence(glove, model):
    glove.sign("ben", "ev", "gitmek")
    assert [word.text for word in model.listen(glove)] == ["ben", "ev", "gitmek"]
"""


def test_the_first_test_passes_with_no_set_up(pytester, model):
    pytester.makepyfile(FIRST_TEST)
    pytester.runpytest().assert_outcomes(passed=1)


def test_the_same_test_judges_another_source(pytester, model):
    pytester.makepyfile(FIRST_TEST)
    pytester.runpytest("--glove", "sim://?words=ben,ev,gitmek").assert_outcomes(passed=1)
    pytester.runpytest("--glove", "sim://?words=sen,ev,gitmek").assert_outcomes(failed=1)
