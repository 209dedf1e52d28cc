"""Prints what dissononce, an independent implementation of Noise, makes of fixed inputs.

stored/noise_vectors.txt is its output, and noise_test.cpp checks taut against that.
With a file's name, this checks that the file is what dissononce gives; it exits with 77 if
dissononce (Debian: python3-dissononce) is not installed.
"""

import sys

try:
    from dissononce.cipher.chachapoly import ChaChaPolyCipher
    from dissononce.dh.private import PrivateKey
    from dissononce.dh.x25519.x25519 import X25519DH
    from dissononce.extras.dh.dangerous.dh_nogen import NoGenDH
    from dissononce.hash.sha256 import SHA256Hash
    from dissononce.processing.handshakepatterns.interactive.IX import IXHandshakePattern
    from dissononce.processing.handshakepatterns.interactive.NN import NNHandshakePattern
    from dissononce.processing.impl.cipherstate import CipherState
    from dissononce.processing.impl.handshakestate import HandshakeState
    from dissononce.processing.impl.symmetricstate import SymmetricState
    from dissononce.processing.modifiers.psk import PSKPatternModifier
except ImportError:
    sys.exit(77)


def counting(first):
    return bytes(range(first, first + 32))


def side(name, initiator, ephemeral, static):
    dh = NoGenDH(X25519DH(), PrivateKey(counting(ephemeral)))
    state = HandshakeState(SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()), dh)
    if name == "IX":
        pair = X25519DH().generate_keypair(PrivateKey(counting(static)))
        state.initialize(IXHandshakePattern(), initiator, b"prologue", s=pair)
    else:
        pattern = PSKPatternModifier(0).modify(NNHandshakePattern())
        state.initialize(pattern, initiator, b"prologue", psks=(counting(5),))
    return state


def transcript(name):
    caller, callee = side(name, True, 1, 3), side(name, False, 2, 4)
    hello, welcome = bytearray(), bytearray()
    caller.write_message(b"hello", hello)
    callee.read_message(bytes(hello), bytearray())
    out, back = callee.write_message(b"welcome", welcome)
    caller.read_message(bytes(welcome), bytearray())
    fields = [hello, welcome, caller.symmetricstate.get_handshake_hash()]
    fields += [out.encrypt_with_ad(b"", b"out"), back.encrypt_with_ad(b"", b"back")]
    # The specification's REKEY, of the shared key.
    fields.append(ChaChaPolyCipher().encrypt(counting(5), 2**64 - 1, b"", bytes(32))[:32])
    return " ".join([name] + [bytes(field).hex() for field in fields]) + "\n"


text = transcript("NNpsk0") + transcript("IX")
if len(sys.argv) > 1:
    with open(sys.argv[1], encoding="ascii") as stored:
        sys.exit(0 if stored.read() == text else "the stored vectors differ from dissononce's")
print(text, end="")
