// Written by tools/generate_tied_weights.py from transformers 5.27.1.
constexpr Family kFamilies[] = {
    {When::kAlways,
     "csm ",
     "backbone_model.embed_tokens.embed_audio_tokens.weight=depth_decoder.model.embed_tokens.weight "},
    {When::kAlways,
     "udop ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_patches.proj.bias=patch_embed.proj.bias "
     "encoder.embed_patches.proj.weight=patch_embed.proj.weight "
     "encoder.embed_tokens.weight=shared.weight lm_head.weight=shared.weight "},
    {When::kAlways,
     "pop2piano ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight "},
    {When::kAlways,
     "longt5 ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight lm_head.weight=shared.weight "},
    {When::kAlways,
     "mt5 t5 umt5 ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight lm_head.weight=shared.weight "
     "transformer.decoder.embed_tokens.weight=transformer.shared.weight "
     "transformer.encoder.embed_tokens.weight=transformer.shared.weight "},
    {When::kAlways,
     "paddleocr_vl ",
     "lm_head.weight=model.language_model.embed_tokens.weight "},
    {When::kIfOn,
     "fsmt ",
     "decoder.output_projection.weight=decoder.embed_tokens.weight "
     "encoder.embed_tokens.weight=decoder.embed_tokens.weight "
     "model.decoder.output_projection.weight=model.decoder.embed_tokens.weight "
     "model.encoder.embed_tokens.weight=model.decoder.embed_tokens.weight "},
    {When::kIfOn,
     "ultrabert ",
     "head.decoder.weight=model.embed_tokens.weight "},
    {When::kIfOn,
     "rwkv ",
     "head.weight=rwkv.embeddings.weight "},
    {When::kIfOn,
     "mamba2 ",
     "lm_head.weight=backbone.embeddings.weight "},
    {When::kIfOn,
     "gpt_neox ",
     "lm_head.weight=gpt_neox.embed_in.weight "},
    {When::kIfOn,
     "kyutai_speech_to_text ",
     "lm_head.weight=model.embed_tokens.embed_tokens.weight "},
    {When::kIfOn,
     "afmoe apertus apertus1p5_text arcee aria_text axk1 axk2 bamba beam "
     "bitnet cwm deepseek_v2 deepseek_v3 deepseek_v32 deepseek_v4 diffllama "
     "doge dory dots3_note_text emu3_text_model eurobert exaone4 exaone_moe "
     "falcon_h1 flex_olmo flint glm glm4 glm4_moe glm4_moe_lite glm_moe_dsa "
     "gpt_oss granite granitemoe granitemoe_swa granitemoehybrid "
     "granitemoeshared helium hrm_text hy_v3 hy_v4 hyperclovax idefics jais2 "
     "jamba kolibri1 kolibri1_1 laguna llama llama4_text longcat_flash "
     "mellum mimo_v2_flash minicpm5_moe minimax minimax_m2 "
     "minimax_m3_vl_text ministral3 mistral mistral4 mixtral nanochat olmo "
     "olmo2 olmo3 olmo_hybrid olmoe persimmon phi phi3 phi4_multimodal "
     "phimoe qwen2 qwen2_moe qwen3 qwen3_5_moe_text qwen3_5_text qwen3_moe "
     "qwen3_next qwen4_moe_text qwen4_text seed_oss solar_open stablelm ",
     "lm_head.weight=model.embed_tokens.weight "},
    {When::kIfOn,
     "apertus1p5 aria cosmos3_omni dots3_note exaone4_5 fast_vlm fuyu glm46v "
     "glm4v glm4v_moe glm5_next glm_ocr hy_v4_vl llava llava_next "
     "llava_next_video llava_onevision llava_onevision1_5 minicpmv4_6 "
     "minicpmv4_7 minimax_m3_vl mistral_large4 muse_glimmer ovis2_5 "
     "qianfan_ocr qwen2_5_omni_thinker qwen2_5_vl qwen2_vl qwen3_5 "
     "qwen3_5_moe qwen3_omni_moe_thinker qwen3_vl qwen3_vl_moe qwen4 "
     "qwen4_moe step3p7 unlimited_ocr vibevoice video_llama_3 video_llava "
     "vipllava ",
     "lm_head.weight=model.language_model.embed_tokens.weight "},
    {When::kIfOn,
     "idefics2 idefics3 smolvlm ultravbert ",
     "lm_head.weight=model.text_model.embed_tokens.weight "},
    {When::kIfOn,
     "modernvbert ",
     "lm_head.weight=model.text_model.embeddings.tok_embeddings.weight "},
    {When::kIfOn,
     "codegen gptj imagegpt ",
     "lm_head.weight=transformer.wte.weight "},
    {When::kIfOn,
     "blt ",
     "model.local_encoder.embed_tokens.weight=lm_head.weight "},
    {When::kIfOn,
     "git ",
     "output.weight=git.embeddings.word_embeddings.weight "},
    {When::kIfOn,
     "cohere_asr ",
     "proj_out.weight=model.decoder.embed_tokens.weight "},
    {When::kUnlessOff,
     "pe_audio_video ",
     "audio_model.text_model.embeddings.norm.weight=text_model.embeddings.norm.weight "
     "audio_model.text_model.embeddings.tok_embeddings.weight=text_model.embeddings.tok_embeddings.weight "
     "audio_model.text_model.final_norm.weight=text_model.final_norm.weight "
     "audio_video_encoder.embedder.audio_encoder.embedder.bottleneck.bias=audio_model.audio_encoder.embedder.bottleneck.bias "
     "audio_video_encoder.embedder.audio_encoder.embedder.bottleneck.weight=audio_model.audio_encoder.embedder.bottleneck.weight "
     "audio_video_encoder.embedder.audio_encoder.embedder.dac_encoder.conv1.bias=audio_model.audio_encoder.embedder.dac_encoder.conv1.bias "
     "audio_video_encoder.embedder.audio_encoder.embedder.dac_encoder.conv1.weight=audio_model.audio_encoder.embedder.dac_encoder.conv1.weight "
     "audio_video_encoder.embedder.audio_encoder.embedder.dac_encoder.conv2.bias=audio_model.audio_encoder.embedder.dac_encoder.conv2.bias "
     "audio_video_encoder.embedder.audio_encoder.embedder.dac_encoder.conv2.weight=audio_model.audio_encoder.embedder.dac_encoder.conv2.weight "
     "audio_video_encoder.embedder.audio_encoder.embedder.dac_encoder.snake1.alpha=audio_model.audio_encoder.embedder.dac_encoder.snake1.alpha "
     "audio_video_encoder.embedder.audio_encoder.embedder.data_proj.bias=audio_model.audio_encoder.embedder.data_proj.bias "
     "audio_video_encoder.embedder.audio_encoder.embedder.data_proj.weight=audio_model.audio_encoder.embedder.data_proj.weight "
     "audio_video_encoder.embedder.audio_encoder.norm.weight=audio_model.audio_encoder.norm.weight "
     "audio_video_encoder.embedder.audio_encoder.output.weight=audio_model.audio_encoder.output.weight "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.class_embedding=audio_model.audio_encoder.patch_embedder.class_embedding "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block1.groupnorm.bias=audio_model.audio_encoder.patch_embedder.resnet_block.block1.groupnorm.bias "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block1.groupnorm.weight=audio_model.audio_encoder.patch_embedder.resnet_block.block1.groupnorm.weight "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block1.project.bias=audio_model.audio_encoder.patch_embedder.resnet_block.block1.project.bias "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block1.project.weight=audio_model.audio_encoder.patch_embedder.resnet_block.block1.project.weight "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block2.groupnorm.bias=audio_model.audio_encoder.patch_embedder.resnet_block.block2.groupnorm.bias "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block2.groupnorm.weight=audio_model.audio_encoder.patch_embedder.resnet_block.block2.groupnorm.weight "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block2.project.bias=audio_model.audio_encoder.patch_embedder.resnet_block.block2.project.bias "
     "audio_video_encoder.embedder.audio_encoder.patch_embedder.resnet_block.block2.project.weight=audio_model.audio_encoder.patch_embedder.resnet_block.block2.project.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.data_proj.bias=video_model.video_encoder.embedder.data_proj.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.data_proj.weight=video_model.video_encoder.embedder.data_proj.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.proj.weight=video_model.video_encoder.embedder.proj.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.kv.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.kv.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.kv.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.kv.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.latent=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.latent "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc1.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc1.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc1.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc1.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc2.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc2.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc2.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.mlp.fc2.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.norm.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.norm.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.norm.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.norm.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.proj.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.proj.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.proj.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.proj.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.q.bias=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.q.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.attn_pool.q.weight=video_model.video_encoder.embedder.vision_model.timm_model.attn_pool.q.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.cls_token=video_model.video_encoder.embedder.vision_model.timm_model.cls_token "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.head.bias=video_model.video_encoder.embedder.vision_model.timm_model.head.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.head.weight=video_model.video_encoder.embedder.vision_model.timm_model.head.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.norm.bias=video_model.video_encoder.embedder.vision_model.timm_model.norm.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.norm.weight=video_model.video_encoder.embedder.vision_model.timm_model.norm.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.norm_pre.bias=video_model.video_encoder.embedder.vision_model.timm_model.norm_pre.bias "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.norm_pre.weight=video_model.video_encoder.embedder.vision_model.timm_model.norm_pre.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.patch_embed.proj.weight=video_model.video_encoder.embedder.vision_model.timm_model.patch_embed.proj.weight "
     "audio_video_encoder.embedder.video_encoder.embedder.vision_model.timm_model.pos_embed=video_model.video_encoder.embedder.vision_model.timm_model.pos_embed "
     "audio_video_encoder.embedder.video_encoder.norm.weight=video_model.video_encoder.norm.weight "
     "audio_video_encoder.embedder.video_encoder.output.weight=video_model.video_encoder.output.weight "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.class_embedding=video_model.video_encoder.patch_embedder.class_embedding "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block1.groupnorm.bias=video_model.video_encoder.patch_embedder.resnet_block.block1.groupnorm.bias "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block1.groupnorm.weight=video_model.video_encoder.patch_embedder.resnet_block.block1.groupnorm.weight "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block1.project.bias=video_model.video_encoder.patch_embedder.resnet_block.block1.project.bias "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block1.project.weight=video_model.video_encoder.patch_embedder.resnet_block.block1.project.weight "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block2.groupnorm.bias=video_model.video_encoder.patch_embedder.resnet_block.block2.groupnorm.bias "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block2.groupnorm.weight=video_model.video_encoder.patch_embedder.resnet_block.block2.groupnorm.weight "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block2.project.bias=video_model.video_encoder.patch_embedder.resnet_block.block2.project.bias "
     "audio_video_encoder.embedder.video_encoder.patch_embedder.resnet_block.block2.project.weight=video_model.video_encoder.patch_embedder.resnet_block.block2.project.weight "
     "video_model.text_model.embeddings.norm.weight=text_model.embeddings.norm.weight "
     "video_model.text_model.embeddings.tok_embeddings.weight=text_model.embeddings.tok_embeddings.weight "
     "video_model.text_model.final_norm.weight=text_model.final_norm.weight "},
    {When::kUnlessOff,
     "bert big_bird megatron-bert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "deberta deberta-v2 ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=deberta.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "ernie ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=ernie.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "fnet ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=fnet.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "layoutlm ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=layoutlm.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "mobilebert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=mobilebert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "mra ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=mra.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "nomic_bert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=nomic_bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "nystromformer ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=nystromformer.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "roc_bert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=roc_bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "roformer ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=roformer.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "tapas ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=tapas.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "squeezebert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=transformer.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "visual_bert ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=visual_bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "yoso ",
     "cls.predictions.decoder.bias=cls.predictions.bias "
     "cls.predictions.decoder.weight=yoso.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "lxmert ",
     "cls.predictions.decoder.weight=lxmert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "granite_speech5_ctc ",
     "ctc_head.bias=encoder.out.bias ctc_head.weight=encoder.out.weight "},
    {When::kUnlessOff,
     "pp_doclayout_v3 ",
     "decoder.class_embed.bias=enc_score_head.bias "
     "decoder.class_embed.weight=enc_score_head.weight "
     "model.decoder.class_embed.bias=model.enc_score_head.bias "
     "model.decoder.class_embed.weight=model.enc_score_head.weight "},
    {When::kUnlessOff,
     "t5gemma2 ",
     "decoder.embed_tokens.eoi_embedding=encoder.text_model.embed_tokens.eoi_embedding "
     "decoder.embed_tokens.weight=encoder.text_model.embed_tokens.weight "
     "lm_head.out_proj.weight=model.encoder.text_model.embed_tokens.weight "
     "model.decoder.embed_tokens.eoi_embedding=model.encoder.text_model.embed_tokens.eoi_embedding "
     "model.decoder.embed_tokens.weight=model.encoder.text_model.embed_tokens.weight "},
    {When::kUnlessOff,
     "led ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight "
     "led.decoder.embed_tokens.weight=led.shared.weight "
     "led.encoder.embed_tokens.weight=led.shared.weight "
     "lm_head.weight=led.shared.weight "},
    {When::kUnlessOff,
     "bart blenderbot blenderbot-small marian mbart mvp pegasus plbart ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight "
     "lm_head.weight=model.decoder.embed_tokens.weight "
     "lm_head.weight=model.shared.weight "
     "model.decoder.embed_tokens.weight=model.shared.weight "
     "model.encoder.embed_tokens.weight=model.shared.weight "},
    {When::kUnlessOff,
     "bigbird_pegasus m2m_100 nllb-moe pegasus_x ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight "
     "lm_head.weight=model.shared.weight "
     "model.decoder.embed_tokens.weight=model.shared.weight "
     "model.encoder.embed_tokens.weight=model.shared.weight "},
    {When::kUnlessOff,
     "switch_transformers ",
     "decoder.embed_tokens.weight=shared.weight "
     "encoder.embed_tokens.weight=shared.weight lm_head.weight=shared.weight "},
    {When::kUnlessOff,
     "modernbert modernbert-decoder ",
     "decoder.weight=model.embeddings.tok_embeddings.weight "},
    {When::kUnlessOff,
     "prophetnet ",
     "decoder.word_embeddings.weight=word_embeddings.weight "
     "encoder.word_embeddings.weight=word_embeddings.weight "
     "lm_head.weight=prophetnet.word_embeddings.weight "
     "prophetnet.decoder.word_embeddings.weight=prophetnet.word_embeddings.weight "
     "prophetnet.encoder.word_embeddings.weight=prophetnet.word_embeddings.weight "},
    {When::kUnlessOff,
     "gpt_neox_japanese ",
     "embed_out.weight=gpt_neox_japanese.embed_in.weight "},
    {When::kUnlessOff,
     "luke ",
     "entity_predictions.decoder.weight=luke.entity_embeddings.entity_embeddings.weight "
     "lm_head.bias=lm_head.decoder.bias "},
    {When::kUnlessOff,
     "convbert ",
     "generator_lm_head.weight=convbert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "electra ",
     "generator_lm_head.weight=electra.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "florence2 ",
     "language_model.decoder.embed_tokens.weight=language_model.shared.weight "
     "language_model.encoder.embed_tokens.weight=language_model.shared.weight "
     "lm_head.weight=model.language_model.shared.weight "
     "model.language_model.decoder.embed_tokens.weight=model.language_model.shared.weight "
     "model.language_model.encoder.embed_tokens.weight=model.language_model.shared.weight "},
    {When::kUnlessOff,
     "bert-generation ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "data2vec-text ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=data2vec_text.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "ibert ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=ibert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "longformer ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=longformer.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "mpnet ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=mpnet.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "camembert jina_embeddings_v3 roberta xlm-roberta xlm-roberta-xl xmod ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=roberta.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "roberta-prelayernorm ",
     "lm_head.decoder.bias=lm_head.bias "
     "lm_head.decoder.weight=roberta_prelayernorm.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "gte ",
     "lm_head.decoder.weight=gte.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "t5gemma ",
     "lm_head.out_proj.weight=model.decoder.embed_tokens.weight "},
    {When::kUnlessOff,
     "falcon_mamba mamba ",
     "lm_head.weight=backbone.embeddings.weight "},
    {When::kUnlessOff,
     "funnel ",
     "lm_head.weight=funnel.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "opt speech_to_text ",
     "lm_head.weight=model.decoder.embed_tokens.weight "},
    {When::kUnlessOff,
     "cohere cohere2 cohere2_moe ernie4_5 ernie4_5_moe gemma gemma2 "
     "gemma3_text gemma3n_text gemma4_text gemma4_unified_assistant "
     "gemma4_unified_text granite_swa jetmoe lara_mini lfm2 lfm3 minicpm3 "
     "recurrent_gemma smollm3 starcoder2 vaultgemma xglm youtu zamba zamba2 "
     "zaya ",
     "lm_head.weight=model.embed_tokens.weight "},
    {When::kUnlessOff,
     "neomme ",
     "lm_head.weight=model.embed_tokens.word_embeddings.weight "
     "unembedding_projection.weight=model.embed_tokens.embedding_projection.weight "},
    {When::kUnlessOff,
     "cohere2_vision deepseek_vl deepseek_vl_hybrid ernie4_5_vl_moe "
     "fun_asr_nano gemma3 gemma3n gemma4 gemma4_unified glmasr got_ocr2 "
     "granite_speech granite_speech_plus hyperclovax_vision_v2 internvl "
     "janus kimi_k25 lfm2_vl lfm3_vl lighton_ocr minicpm_ocr mistral3 "
     "moss_transcribe_diarize ovis2 paligemma qwen3_asr voxtral_realtime ",
     "lm_head.weight=model.language_model.embed_tokens.weight "},
    {When::kUnlessOff,
     "granite_docling ",
     "lm_head.weight=model.text_model.embed_tokens.weight "},
    {When::kUnlessOff,
     "seamless_m4t seamless_m4t_v2 ",
     "lm_head.weight=shared.weight "
     "t2u_model.lm_head.weight=t2u_model.model.decoder.embed_tokens.weight "
     "text_decoder.embed_tokens.weight=shared.weight "
     "text_encoder.embed_tokens.weight=shared.weight "},
    {When::kUnlessOff,
     "openai-gpt ",
     "lm_head.weight=transformer.tokens_embed.weight "},
    {When::kUnlessOff,
     "ctrl ",
     "lm_head.weight=transformer.w.weight "},
    {When::kUnlessOff,
     "bloom falcon ",
     "lm_head.weight=transformer.word_embeddings.weight "},
    {When::kUnlessOff,
     "gpt2 gpt_bigcode gpt_neo mpt ",
     "lm_head.weight=transformer.wte.weight "},
    {When::kUnlessOff,
     "xlnet ",
     "lm_loss.weight=transformer.word_embedding.weight "},
    {When::kUnlessOff,
     "flava ",
     "mim_head.bias=mim_head.decoder.bias "
     "mlm_head.bias=mlm_head.decoder.bias "
     "mmm_image_head.bias=mmm_image_head.decoder.bias "
     "mmm_text_head.bias=mmm_text_head.decoder.bias "},
    {When::kUnlessOff,
     "biogpt ",
     "output_projection.weight=biogpt.embed_tokens.weight "},
    {When::kUnlessOff,
     "trocr ",
     "output_projection.weight=model.decoder.embed_tokens.weight "},
    {When::kUnlessOff,
     "flaubert xlm ",
     "pred_layer.proj.weight=transformer.embeddings.weight "},
    {When::kUnlessOff,
     "albert ",
     "predictions.decoder.bias=predictions.bias "
     "predictions.decoder.weight=albert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "canary cohere_asr_v2 moonshine whisper ",
     "proj_out.weight=model.decoder.embed_tokens.weight "},
    {When::kUnlessOff,
     "sam sam_hq ",
     "prompt_encoder.shared_embedding.positional_embedding=shared_image_embedding.positional_embedding "},
    {When::kUnlessOff,
     "blip ",
     "text_decoder.cls.predictions.decoder.bias=text_decoder.cls.predictions.bias "
     "text_decoder.cls.predictions.decoder.weight=text_decoder.bert.embeddings.word_embeddings.weight "},
    {When::kUnlessOff,
     "speecht5 ",
     "text_decoder_postnet.lm_head.weight=speecht5.decoder.prenet.embed_tokens.weight "},
    {When::kUnlessOff,
     "kosmos-2 kosmos-2.5 ",
     "text_model.lm_head.weight=text_model.model.embed_tokens.weight "},
    {When::kUnlessOff,
     "distilbert ",
     "vocab_projector.weight=distilbert.embeddings.word_embeddings.weight "},
};
