# SPDX-License-Identifier: GPL-2.0
"""Print the number of primes below 2,500 and their sum modulo 1,000,003."""


def is_prime(number):
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return False
        divisor += 1
    return True


primes = [number for number in range(2, 2500) if is_prime(number)]
print(len(primes), sum(primes) % 1_000_003)
