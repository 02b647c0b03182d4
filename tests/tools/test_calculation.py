import pytest

from bot.tools.calculation import calculate
from bot.tools.toolbox import ToolError


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("1234*77", "95018"),
        ("2 + 3 * 4 - (1 - 2)", "15"),
        ("8 / 4 / 2", "1"),
        ("2^3**2", "512"),
        ("-2^2 + 2^-1", "-3.5"),
        ("7 // 2 + 7 % 4 + 7 mod 5", "8"),
        ("10 % -3", "-2"),
        ("5!", "120"),
        ("comb(52, 5)", "2598960"),
        ("log(8, 2) + log10(100) + ln(e)", "6"),
        ("round(2.5) + round(-0.125, 2)", "2.87"),
        ("mean(1, 2, 6) + gcd(12, 18)", "9"),
        ("1.5e3 + .5", "1500.5"),
    ],
)
async def test_the_usual_operators_and_functions_work(run, expression, result):
    assert await run(calculate, expression=expression) == result


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("6 × 7 ÷ 2 − 1", "20"),
        ("3x4 =", "12"),
        ("１２＋３", "15"),
        ("3² + 2⁻¹", "9.5"),
        ("1½ * 2", "3"),
        ("√16 + math.sqrt(9)", "7"),
        ("2(3 + 4)", "14"),
        ("2π", "6.28318530718"),
        ("sin(30°)", "0.5"),
        ("$1,234,567.50 + 1,000", "1235567.5"),
        ("sqrt(1,000,000)", "1000"),
        ("max(100,200)", "200"),
        ("15% of 80", "12"),
        ("80 * 15%", "12"),
        ("200 + 10%", "220"),
        ("200 - 10% - 10%", "162"),
        ("10% + 5% + 5%", "0.2"),
        ("1000 * (1 + 5%)^2", "1102.5"),
    ],
)
async def test_arithmetic_is_read_as_people_write_it(run, expression, result):
    assert await run(calculate, expression=expression) == result


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1/3*3 - 1", "0"),
        ("2/3", "0.666666666667"),
        ("sqrt(2)^2", "2"),
        ("sin(pi) + cos(90°)", "0"),
        ("-sin(0)", "0"),
        ("2^100", "1267650600228229401496703205376"),
        ("1234567890123.45 + 0.01", "1234567890123.46"),
        ("exp(100)", "2.68811714182e+43"),
        ("1e-20 / 4", "2.5e-21"),
        ("1.0001^100000", "22015.4560485"),
    ],
)
async def test_results_are_tidy_and_exact_where_they_can_be(run, expression, result):
    assert await run(calculate, expression=expression) == result


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("", "Expected a number"),
        ("(1 + 2", "found the end"),
        ("1 2", "Expected an operator"),
        ("1,5 + 2", "found ','"),
        ("5!!", "found '!!'"),
        ("max(1,500, 2)", "ambiguous"),
        ("max(1,000,2)", "ambiguous"),
        ("apples + 1", "'apples' is unknown"),
        ("__import__('os')", "Expected a number"),
        ("sqrt(1, 2)", "number of arguments"),
        ("1/0", "zero"),
        ("tan(90°)", "zero"),
        ("sqrt(-1)", "real numbers"),
        ("(-8)^0.5", "real numbers"),
        ("2.5!", "whole number"),
        ("9^9^9^9", "too large"),
        ("1e999999999", "too large"),
        ("1e300 * 1e300", "too large"),
        ("99999999!", "too large"),
        ("comb(10^9, 10^8)", "too large"),
        ("round(1, 10^9)", "too large"),
        pytest.param("(" * 200 + "1" + ")" * 200, "too deeply", id="brackets"),
        pytest.param("-" * 400 + "1", "too deeply", id="signs"),
        pytest.param("1+" * 300 + "1", "at most 500", id="length"),
    ],
)
async def test_what_cannot_be_worked_out_is_refused_with_the_reason(run, expression, reason):
    with pytest.raises(ToolError, match=reason):
        await run(calculate, expression=expression)
